"""The power of a paired comparison, and the noise that a pilot shows."""

from typing import NamedTuple

import numpy as np
from scipy import special

from harnesscard.stats.common import FULL_SCORE, MANY_TASKS, Floats

# Counts of discordant tasks are summed over this many values, which for most designs is all.
_COUNTS = 256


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
    if noise.binary and trials == 1:
        return _mcnemar_power(variance / FULL_SCORE**2, tasks, gap / FULL_SCORE, alpha)
    shift = gap * np.sqrt(tasks / variance)
    if tasks >= MANY_TASKS:
        return float(special.ndtr(shift - special.ndtri(1 - alpha / 2)))
    # The normal approximation to the noncentral t distribution (Abramowitz and Stegun, 26.7.10).
    freedom = tasks - 1
    critical = float(special.stdtrit(freedom, 1 - alpha / 2))
    margin = shift - critical * (1 - 1 / (4 * freedom))
    return float(special.ndtr(margin / np.sqrt(1 + critical**2 / (2 * freedom))))


def _mcnemar_power(variance: float, tasks: int, gap: float, alpha: float) -> float:
    """Sum the exact test's power over the likely numbers of discordant tasks. Units are shares."""
    # Discordant tasks are at least as common as the gap is wide.
    share = min(max(variance + gap**2, gap), 1.0)
    reach = 6 * np.sqrt(tasks * share * (1 - share)) + 6
    ends = np.clip([tasks * share - reach, tasks * share + reach], 0, tasks)
    counts = np.unique(np.rint(np.linspace(ends[0], ends[1], _COUNTS)))
    log_chance = (
        special.xlogy(counts, share)
        + special.xlog1py(tasks - counts, -share)
        - special.betaln(counts + 1, tasks - counts + 1)
    )
    # The most losses that are still significant lie within a few of the normal approximation's.
    guess = np.floor((counts - 1 + special.ndtri(alpha / 2) * np.sqrt(counts)) / 2)
    nearby = guess + np.arange(-3, 6)[:, None]
    losses = np.where(_at_most(nearby, counts, 0.5) < alpha / 2, nearby, -1).max(axis=0)
    return float(special.softmax(log_chance) @ _at_most(losses, counts, (1 - gap / share) / 2))


def _at_most(hits: Floats, draws: Floats, chance: float) -> Floats:
    """Return the binomial distribution function."""
    inside = special.betainc(np.maximum(draws - hits, 1), np.maximum(hits, 0) + 1, 1 - chance)
    return np.select([hits < 0, hits >= draws], [0.0, 1.0], inside)
