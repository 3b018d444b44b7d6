"""Moved: import from `harnesscard.decimals`."""

from harnesscard.decimals import Writer, between, fraction, points, probability, ratio, variance

__all__ = ["Writer", "between", "fraction", "points", "probability", "ratio", "variance"]
