"""The power of a paired comparison, and the noise that a pilot shows."""

from typing import NamedTuple

import numpy as np
from scipy import special

from harnesscard.stats.common import FULL_SCORE, MANY_TASKS


class Noise(NamedTuple):
    """The variance of a paired task difference, in points²: `between + within / trials`.

    With `binary`, a single trial passes or fails, and the exact McNemar test is used on it.
    """

    between: float
    within: float
    binary: bool


def power_of(noise: Noise, tasks: int, trials: int, gap: float, alpha: float) -> float:
    """Return the chance that the paired test finds a true gap, with the right sign."""
    variance = noise.between + noise.within / trials
    critical = float(special.ndtri(1 - alpha / 2))
    if noise.binary and trials == 1:
        # Discordant tasks are at least as common as the gap is wide.
        square = max(variance + gap**2, FULL_SCORE * gap)
        # The exact test acts as the normal one with a continuity correction of one task.
        margin = (gap * tasks - FULL_SCORE) / np.sqrt(tasks) - critical * np.sqrt(square)
        return float(special.ndtr(margin / np.sqrt(max(square - gap**2, 1))))
    shift = gap * np.sqrt(tasks / variance)
    if tasks >= MANY_TASKS:
        return float(special.ndtr(shift - critical))
    # The normal approximation to the noncentral t distribution (Abramowitz and Stegun, 26.7.10).
    freedom = tasks - 1
    critical = float(special.stdtrit(freedom, 1 - alpha / 2))
    margin = shift - critical * (1 - 1 / (4 * freedom))
    return float(special.ndtr(margin / np.sqrt(1 + critical**2 / (2 * freedom))))
