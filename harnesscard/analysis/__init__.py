"""Is it the model or the harness? This needs the `analysis` extra."""

from harnesscard.analysis.protocols import compare_locked, decompose
from harnesscard.analysis.reading import read_results
from harnesscard.analysis.records import Analysis
from harnesscard.errors import InputError
from harnesscard.results.cells import Results
from harnesscard.tracing.groups import TraceComparison, TraceGroup, compare_groups
from harnesscard.tracing.trace import Trace, trace

__all__ = [
    "Analysis",
    "InputError",
    "Results",
    "Trace",
    "TraceComparison",
    "TraceGroup",
    "compare_groups",
    "compare_locked",
    "decompose",
    "read_results",
    "trace",
]
