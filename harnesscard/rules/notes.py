"""Notes that explain nothing, and values that need a note."""

from collections.abc import Iterator
from functools import lru_cache

from harnesscard import pointers
from harnesscard.card.fields import shape_at
from harnesscard.card.model import Card, data_of, find_texts
from harnesscard.card.problems import Problem, quoted
from harnesscard.card.words import is_custom
from harnesscard.findings import Severity
from harnesscard.rules.registry import Needs, rule
from harnesscard.text import closest

_is_custom = lru_cache(maxsize=1024)(is_custom)
_NOWHERE = object()
_MOST_SUGGESTIONS = 10


@rule("dangling-note", Severity.WARNING, Needs.VALID_CARD)
def dangling_note(card: Card) -> Iterator[Problem]:
    """A note should point at a value of the card.

    To explain a gap, write the field as `undisclosed` and put the note on that.
    """
    data = dict(data_of(card))
    notes = data.pop("notes", {})
    dangling = [key for key in notes if pointers.resolve(data, key, _NOWHERE) is _NOWHERE]
    for number, pointer in enumerate(dangling):
        advice = "give the card that value, `undisclosed` if need be, or remove the note"
        if number < _MOST_SUGGESTIONS and shape_at(pointer) is None:
            meant = closest(pointer, (present for present, _ in pointers.walk(data)), cutoff=0.8)
            advice = f"did you mean {quoted(meant)}?" if meant else "correct it, or remove the note"
        what = f"the card has nothing at {quoted(pointer)}"
        yield Problem(pointers.join("/notes", pointer), what, advice, on_key=True)


@rule("unexplained-custom-value", Severity.WARNING, Needs.VALID_CARD)
def unexplained_custom_value(card: Card) -> Iterator[Problem]:
    """A custom value, spelt `x-some-name`, should have a note whose `text` says what it means."""
    data = dict(data_of(card))
    notes = data.pop("notes", {})
    for pointer, value in find_texts(card, _is_custom):
        if (shape := shape_at(pointer)) and shape.takes_custom:
            holder = pointers.parent(pointer)
            field = holder if isinstance(pointers.resolve(data, holder), list) else pointer
            if not any("text" in notes.get(place, {}) for place in (pointer, field)):
                advice = f"under `notes`, add {quoted(field + ': {text: …}')}"
                yield Problem(pointer, f"nothing says what {quoted(value)} means", advice)
