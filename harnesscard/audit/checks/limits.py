"""The reasoning that all limits share."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from harnesscard.audit.case import Case
from harnesscard.audit.comparing import is_equal
from harnesscard.audit.names import spelt
from harnesscard.audit.signs import Sign, Stance


class Use(NamedTuple):
    """How much of something a run used, and the clause that says so."""

    amount: float
    text: str
    step: int | None


class Ending(NamedTuple):
    """A limit ended the run, and so lies from `low` to `high`. If `pins`, that confirms it."""

    low: float
    high: float
    text: str
    pins: bool = True


def stated_ending(value: float, unit: str) -> Ending:
    """Return an ending that names its limit."""
    return Ending(value, value, f"the run ended at a limit of {spelt(value)} {unit}")


def against_cap(
    case: Case, pointer: str, use: Use | None, excess: Use | None, ending: Ending | None = None
) -> Iterator[Sign]:
    """Judge a limit. `excess` is use that no known overshoot explains."""
    cap = case.claims.cap(pointer)
    if excess is not None:
        yield Sign(pointer, Stance.CONTRADICTS, excess.text, excess.step)
    if ending is not None and (excess is None or ending.low == ending.high):
        stance = _ending_stance(case, pointer, ending)
        yield Sign(pointer, stance, ending.text, case.last_step)
    elif excess is None and use is not None and cap is not None:
        if use.amount > cap:
            text = f"{use.text}, which an overshoot can explain"
            yield Sign(pointer, Stance.UNREACHED, text, use.step, use.amount)
        else:
            yield Sign(pointer, Stance.UNREACHED, use.text, use.step, use.amount)


def _ending_stance(case: Case, pointer: str, ending: Ending) -> Stance:
    cap = case.claims.cap(pointer)
    if cap is None:
        return Stance.INCONCLUSIVE if case.claims.get(pointer) else Stance.UNDISCLOSED
    at_an_end = is_equal(cap, ending.low) or is_equal(cap, ending.high)
    if cap == math.inf or not (ending.low <= cap <= ending.high or at_an_end):
        return Stance.CONTRADICTS
    return Stance.CONFIRMS if ending.pins else Stance.INCONCLUSIVE
