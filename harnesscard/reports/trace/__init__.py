"""The report of a trace."""

from harnesscard.reports.trace.layout import lay_out

__all__ = ["lay_out"]
