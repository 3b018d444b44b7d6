"""Simulated benchmarks whose true scores are known, for `benchmarks.intervals`."""
