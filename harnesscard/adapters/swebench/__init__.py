"""SWE-bench's run reports and submission folders."""
