"""Speed, memory and statistical coverage. Run one as `python -m benchmarks.NAME`."""
