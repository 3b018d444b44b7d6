"""Decide whether a value that a run shows is the one that a card claims."""

import math
from collections.abc import Iterator
from typing import Any

from harnesscard.audit.claims import Claims
from harnesscard.audit.names import is_same_model, key_of, lacking, model_key
from harnesscard.audit.signs import Sign, Stance
from harnesscard.card.words import PER_MODEL, PER_TASK, is_custom, is_number

_VARYING = (PER_TASK, PER_MODEL)


def is_equal(claimed: Any, seen: Any) -> bool:
    """Tell whether two values of a field are the same. Lists are sets."""
    if is_number(claimed) and is_number(seen):
        return math.isclose(claimed, seen, rel_tol=1e-9)
    if isinstance(claimed, list) and isinstance(seen, list):
        return not lacking(claimed, seen) and not lacking(seen, claimed)
    if isinstance(claimed, str) and isinstance(seen, str):
        return key_of(claimed) == key_of(seen)
    return type(claimed) is type(seen) and bool(claimed == seen)


def stance_on(claimed: Any, seen: Any) -> Stance:
    """Compare two values of a field, where a difference need not be a contradiction."""
    if is_equal(claimed, seen):
        return Stance.CONFIRMS
    # Any one value can be what a task or a model supplied, and a custom word is its author's own.
    if claimed in _VARYING or seen in _VARYING or is_custom(claimed) or claimed == {}:
        return Stance.INCONCLUSIVE
    if isinstance(claimed, list) and any(map(is_custom, claimed)):
        standard = [item for item in claimed if not is_custom(item)]
        if not lacking(standard, seen if isinstance(seen, list) else []):
            return Stance.INCONCLUSIVE
    return Stance.CONTRADICTS


def stance_on_model(claimed: str, seen: str) -> Stance:
    """Compare two models' ids. `qwen-32b` may or may not be `r1-distill-qwen-32b`."""
    if not is_same_model(claimed, seen):
        return Stance.CONTRADICTS
    is_sure = key_of(claimed) == key_of(seen) or model_key(claimed) == model_key(seen)
    return Stance.CONFIRMS if is_sure else Stance.INCONCLUSIVE


def shown(
    claims: Claims, pointer: str, seen: Any, text: str, step: int | None = None
) -> Iterator[Sign]:
    """Yield what follows for the card if a field truly had some value."""
    affected = claims.about(pointer)
    if not affected:
        yield Sign(pointer, Stance.UNDISCLOSED, text, step)
    for claim in affected:
        stance = stance_on(claims.values[claim], seen)
        if claim != pointer and stance == Stance.CONFIRMS:
            # One side has a word where the other has an object.
            stance = Stance.INCONCLUSIVE
        yield Sign(claim, stance, text, step)
