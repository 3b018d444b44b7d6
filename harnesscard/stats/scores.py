"""The interval of one score."""

import math

from scipy import special

from harnesscard.stats.common import FULL_SCORE, MANY_TASKS, ROUNDING, TAIL, Floats, Z, is_binary


def score_interval(task_means: Floats) -> tuple[float, float] | None:
    """Return Wilson's interval at the effective sample size, or None for a single task."""
    tasks = len(task_means)
    if tasks < 2:
        return None
    score, variance = float(task_means.mean()), float(task_means.var(ddof=1))
    size = tasks * score * (FULL_SCORE - score) / variance if variance > ROUNDING else tasks
    # Passes and fails fix their own variance. Other scores' is estimated, and roughly so from few.
    rough = tasks < MANY_TASKS and not is_binary(task_means)
    quantile = float(special.stdtrit(tasks - 1, 1 - TAIL)) if rough else Z
    low, high = wilson(score / FULL_SCORE, size, quantile)
    return FULL_SCORE * low, FULL_SCORE * high


def wilson(share: float, size: float, quantile: float) -> tuple[float, float]:
    """Return Wilson's interval for a share."""
    pull = quantile**2 / size
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return (centre - half if share > 0 else 0.0), (centre + half if share < 1 else 1.0)
