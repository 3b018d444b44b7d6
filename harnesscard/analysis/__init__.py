"""Is it the model or the harness? This needs the `analysis` extra."""

from harnesscard.analysis.protocols import compare_locked, decompose
from harnesscard.analysis.reading import read_results
from harnesscard.analysis.records import (
    AdjustedScore,
    Analysis,
    Attribution,
    Cell,
    Component,
    Components,
    Factorial,
    Group,
    MixedModel,
    Pair,
    Ratio,
    Reversal,
    Reversals,
    TraceAttribution,
    Variance,
)
from harnesscard.errors import InputError
from harnesscard.results.cells import Results
from harnesscard.tracing.estimates import Estimate
from harnesscard.tracing.groups import Shift, TraceComparison, TraceGroup, compare_groups
from harnesscard.tracing.trace import Trace, trace

__all__ = [
    "AdjustedScore",
    "Analysis",
    "Attribution",
    "Cell",
    "Component",
    "Components",
    "Estimate",
    "Factorial",
    "Group",
    "InputError",
    "MixedModel",
    "Pair",
    "Ratio",
    "Results",
    "Reversal",
    "Reversals",
    "Shift",
    "Trace",
    "TraceAttribution",
    "TraceComparison",
    "TraceGroup",
    "Variance",
    "compare_groups",
    "compare_locked",
    "decompose",
    "read_results",
    "trace",
]
