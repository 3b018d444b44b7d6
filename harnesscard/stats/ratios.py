"""Intervals for a ratio of sums, such as recovered episodes over all episodes, by cluster."""

import math

from scipy import special

from harnesscard.stats.common import TAIL, Floats, Z

Interval = tuple[float, float]

# A mean has no bounds to lean on, so a few clusters say too little about its spread.
FEWEST_FOR_A_MEAN = 5


def _spread(sums: Floats, counts: Floats) -> tuple[float, float, float]:
    """Return the ratio, its variance, and the number of equal clusters that these are worth."""
    total = float(counts.sum())
    ratio, weights = float(sums.sum()) / total, counts / total
    clusters = 1 / float(weights @ weights)
    if len(counts) < 2:
        return ratio, 0.0, clusters
    # A large cluster pulls the ratio towards itself, which hides part of its residual.
    residuals = (sums - ratio * counts) / total
    return ratio, float((residuals**2 / (1 - weights)).sum()), clusters


def _quantile(clusters: float) -> float:
    return float(special.stdtrit(max(clusters - 1, 1), 1 - TAIL))


def share_interval(sums: Floats, counts: Floats) -> Interval:
    """Return Wilson's interval at the effective sample size, after Korn and Graubard.

    That size is at most the count and at least the number of clusters. It is the least where the
    clusters do not vary, as a single one does not.
    """
    share, variance, size = _spread(sums, counts)
    if variance > 1e-24:
        effective = min(share * (1 - share) / variance, float(counts.sum()))
        size = max(size, effective * (Z / _quantile(size)) ** 2)
    pull = Z**2 / size
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return (centre - half if share > 0 else 0.0), (centre + half if share < 1 else 1.0)


def mean_interval(sums: Floats, counts: Floats, least: float) -> Interval | None:
    """Return Student's interval for a mean that is never below `least`."""
    if len(counts) < FEWEST_FOR_A_MEAN:
        return None
    mean, variance, clusters = _spread(sums, counts)
    half = _quantile(clusters) * math.sqrt(variance)
    return max(mean - half, least), mean + half


def difference_interval(a: float, around_a: Interval, b: float, around_b: Interval) -> Interval:
    """Return Newcombe's interval for a − b, which takes the two as independent."""
    below = math.hypot(a - around_a[0], around_b[1] - b)
    above = math.hypot(around_a[1] - a, b - around_b[0])
    return a - b - below, a - b + above
