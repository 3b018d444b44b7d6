"""Intervals for a ratio of sums, such as recovered episodes over all episodes, by cluster."""

import math
from typing import NamedTuple

from scipy import special

from harnesscard.stats.common import ALPHA, Floats
from harnesscard.stats.scores import wilson

Interval = tuple[float, float]

# Fewer say too little about a spread. Only a share, which has bounds, then gets an interval.
FEWEST_CLUSTERS = 5
_NO_VARIANCE = 1e-24


class _Spread(NamedTuple):
    ratio: float
    variance: float
    # The number of equal clusters that these are worth.
    clusters: float
    freedom: float

    def quantile(self, alpha: float) -> float:
        return float(special.stdtrit(max(self.freedom, 1), 1 - alpha / 2))


def _spread(sums: Floats, counts: Floats) -> _Spread:
    total = float(counts.sum())
    ratio, weights = float(sums.sum()) / total, counts / total
    clusters = 1 / float(weights @ weights)
    if len(counts) < 2:
        return _Spread(ratio, 0.0, clusters, 0.0)
    # A large cluster pulls the ratio towards itself, which hides part of its residual.
    squares = ((sums - ratio * counts) / total) ** 2 / (1 - weights)
    variance = float(squares.sum())
    if variance < _NO_VARIANCE:
        return _Spread(ratio, 0.0, clusters, clusters - 1)
    # Satterthwaite's degrees of freedom: a variance that rests on a few clusters is known roughly.
    unevenness = float(squares @ squares) / variance**2 - 1 / len(counts)
    return _Spread(ratio, variance, clusters, min(clusters - 1, 2 / max(unevenness, _NO_VARIANCE)))


def share_interval(sums: Floats, counts: Floats, alpha: float = ALPHA) -> Interval:
    """Return Wilson's interval at the effective sample size, after Korn and Graubard.

    That size is at most the count and at least the number of clusters. It is the least where the
    clusters do not vary, as a single one does not.
    """
    spread = _spread(sums, counts)
    share, variance, size = spread.ratio, spread.variance, spread.clusters
    z = float(special.ndtri(1 - alpha / 2))
    if variance:
        effective = min(share * (1 - share) / variance, float(counts.sum()))
        size = max(size, effective * (z / spread.quantile(alpha)) ** 2)
    return wilson(share, size, z)


def mean_interval(
    sums: Floats, counts: Floats, least: float, alpha: float = ALPHA
) -> Interval | None:
    """Return Student's interval for a mean that is never below `least`."""
    if len(counts) < FEWEST_CLUSTERS:
        return None
    spread = _spread(sums, counts)
    half = spread.quantile(alpha) * math.sqrt(spread.variance)
    if not spread.variance:
        # Clusters that all agree may still have missed this share of unlike ones.
        half = abs(spread.ratio) * (1 - (alpha / 2) ** (1 / spread.clusters))
    return (max(spread.ratio - half, least), spread.ratio + half) if half else None


def difference_interval(a: float, around_a: Interval, b: float, around_b: Interval) -> Interval:
    """Return Newcombe's interval for a − b, which takes the two as independent."""
    below = math.hypot(a - around_a[0], around_b[1] - b)
    above = math.hypot(around_a[1] - a, b - around_b[0])
    return a - b - below, a - b + above
