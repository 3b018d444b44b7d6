"""What one run says about one claim."""

from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from harnesscard.audit.records import Basis


class Stance(IntEnum):
    """How a sign bears on a claim, strongest first. Only the first two decide it."""

    CONTRADICTS = 0
    CONFIRMS = 1
    # The card departs from a default, which something unseen may have changed.
    DEPARTS = 2
    # The log would show the mechanism at work, and the run never got that far.
    UNREACHED = 3
    INCONCLUSIVE = 4
    UNDISCLOSED = 5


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
