"""Paired tests between rows of task means, Holm's correction, and rank ranges."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from harnesscard.stats.common import ALPHA, FULL_SCORE, ROUNDING, TAIL, Flags, Floats, is_binary


class Paired(NamedTuple):
    """Every two rows, in the order of `numpy.triu_indices`. What cannot be had is NaN.

    `difference` is the first row less the second, and `variance` is that of the task differences.
    """

    first: NDArray[np.intp]
    second: NDArray[np.intp]
    tasks: Floats
    difference: Floats
    variance: Floats
    low: Floats
    high: Floats
    p: Floats
    test: NDArray[np.str_]


def paired_tests(rows: Floats) -> Paired:
    """Compare every two rows on the tasks that both have. NaN marks a task that was not run."""
    first, second = np.triu_indices(len(rows), 1)
    ran = ~np.isnan(rows)
    scores, weights = np.where(ran, rows, 0.0), ran.astype(float)
    sums, squares = scores @ weights.T, scores**2 @ weights.T
    tasks = (weights @ weights.T)[first, second]
    total = (sums - sums.T)[first, second]
    square = (squares + squares.T - 2 * scores @ scores.T)[first, second]
    with np.errstate(divide="ignore", invalid="ignore"):
        difference = total / tasks
        variance = np.where(tasks > 1, (square - total * difference) / (tasks - 1), np.nan)
    difference[np.abs(difference) < ROUNDING] = 0
    variance[variance < ROUNDING] = 0

    binary = is_binary(rows)
    by_mcnemar = (tasks > 1) & binary[first] & binary[second]
    by_sign = ~by_mcnemar & (variance == 0)
    by_t = ~by_mcnemar & (variance > 0)
    wins = np.rint((square / FULL_SCORE + total) / (2 * FULL_SCORE))
    losses = wins - np.rint(total / FULL_SCORE)

    found = np.full((3, len(first)), np.nan)
    found[:, by_t] = t_test(difference[by_t], variance[by_t], tasks[by_t])
    found[:, by_sign] = constant_gap(difference[by_sign], tasks[by_sign])
    found[:, by_mcnemar] = mcnemar(wins[by_mcnemar], losses[by_mcnemar], tasks[by_mcnemar])
    low, high = np.clip(found[:2], -FULL_SCORE, FULL_SCORE)
    test = np.select([by_t, by_sign, by_mcnemar], ["t", "sign", "mcnemar"], "")
    return Paired(first, second, tasks, difference, variance, low, high, found[2], test)


def t_test(difference: Floats, variance: Floats, tasks: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the ends of the paired t interval, and the p value."""
    error = np.sqrt(variance / tasks)
    half = special.stdtrit(tasks - 1, 1 - TAIL) * error
    p = 2 * special.stdtr(tasks - 1, -np.abs(difference) / error)
    return difference - half, difference + half, p


def constant_gap(difference: Floats, tasks: Floats) -> tuple[Floats, Floats, Floats]:
    """Return an interval and the sign test's p where every task shows the same gap, so t fails.

    The interval lets an unseen share of tasks reverse the gap or, at a gap of 0, differ in full.
    """
    half = _unseen_share(tasks) * np.where(difference == 0, FULL_SCORE, 2 * np.abs(difference))
    return difference - half, difference + half, np.where(difference == 0, 1, 0.5 ** (tasks - 1))


def mcnemar(wins: Floats, losses: Floats, tasks: Floats) -> tuple[Floats, Floats, Floats]:
    """Return an interval and the exact McNemar p. The interval excludes 0 just when p < 0.05."""
    fewer, more = np.minimum(wins, losses), np.maximum(wins, losses)
    p = np.where(more - fewer > 1, 2 * special.betainc(more, fewer + 1, 0.5), 1.0)
    return _lower_end(wins, losses, tasks), -_lower_end(losses, wins, tasks), p


def _unseen_share(tasks: Floats) -> Floats:
    """Return the largest share of tasks that a sample of this size may well miss."""
    return 1 - TAIL ** (1 / tasks)


def _exact_lower(hits: Floats, misses: Floats) -> Floats:
    """Return the lower Clopper–Pearson limit of a share."""
    return np.where(hits > 0, special.betaincinv(np.maximum(hits, 1), misses + 1, TAIL), 0.0)


def _lower_end(wins: Floats, losses: Floats, tasks: Floats) -> Floats:
    # The gap is the lead among discordant tasks over the tasks per discordant task. Exact limits
    # of the two combine by Donner and Zou's rule for a ratio, which keeps the sign of the lead's.
    discordant = np.maximum(wins + losses, 1)
    lead, least_lead = (wins - losses) / discordant, 2 * _exact_lower(wins, losses) - 1
    ahead = least_lead > 0
    share_limit = np.where(
        ahead,
        _exact_lower(discordant, tasks - discordant),
        1 - _exact_lower(tasks - discordant, discordant),
    )
    spacing = tasks / discordant
    a = spacing**2 - (1 / share_limit - spacing) ** 2
    b = lead * spacing
    c = lead**2 - (lead - least_lead) ** 2
    root = np.sqrt(np.maximum(b**2 - a * c, 0))
    end = np.where(ahead, c, b - root) / np.where(ahead, b + root, a)
    return FULL_SCORE * np.where(wins + losses > 0, end, -_unseen_share(tasks))


def holm(p: Floats) -> Floats:
    """Return Holm's adjusted p values. A NaN is no test: it stays, and does not count."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def rank_ranges(paired: Paired, adjusted: Floats, rows: int) -> list[tuple[int, int]]:
    """Return each row's best and worst rank, given the pairs that differ significantly."""
    apart: Flags = adjusted < ALPHA
    first_wins = paired.difference > 0
    winners = np.where(first_wins, paired.first, paired.second)[apart]
    losers = np.where(first_wins, paired.second, paired.first)[apart]
    above, below = np.bincount(losers, minlength=rows), np.bincount(winners, minlength=rows)
    return list(zip((1 + above).tolist(), (rows - below).tolist(), strict=True))
