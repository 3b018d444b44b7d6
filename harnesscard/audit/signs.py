"""What one run says about one claim."""

from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from harnesscard.audit.records import Basis


class Stance(Enum):
    """How a sign bears on a claim. Only the first two settle it."""

    CONTRADICTS = auto()
    CONFIRMS = auto()
    # The card departs from a default, which something unseen may have changed.
    DEPARTS = auto()
    # The value is this task's own and unknown, so other tasks cannot confirm it.
    VARIES = auto()
    # The log would show the mechanism at work, and the run never got that far.
    UNREACHED = auto()
    INCONCLUSIVE = auto()
    UNDISCLOSED = auto()


class Sign(NamedTuple):
    """A clause such as "the run took 36 steps", and where it comes from.

    Of the runs that left a limit unreached, the one with the greatest `reach` is shown.
    """

    pointer: str
    stance: Stance
    text: str
    step: int | None = None
    reach: float = 0
    basis: Basis = "observed"
    file: Path | None = None
    key: str | None = None
