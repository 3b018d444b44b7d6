"""Benchmark results: the record of a run, the tagged file, tables, and cells for analysis."""
