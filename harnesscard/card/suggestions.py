"""Work out what the author of an invalid value meant. Only a certain answer becomes a fix."""

import re
from typing import Any, NamedTuple

from harnesscard.card.problems import Fix, quoted
from harnesscard.card.quantities import read_quantity
from harnesscard.card.shapes import Shape
from harnesscard.card.words import NONE, PER_MODEL, UNDISCLOSED, UNLIMITED, is_number
from harnesscard.text import closest, series

# Each of these can mean "there is none" or "I do not know".
_NOTHING = {
    *("no", "false", "off", "disabled", "none", "null", "nil", "n/a", "na", "_", "?", "unknown"),
    *("not_applicable", "todo", "tbd"),
}
_NO_CAP = {"inf", "infinite", "infinity", "∞", "no_limit", "unbounded", "never", UNLIMITED}
_BOOLEANS = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}
_WHEN = {
    NONE: "if there is none",
    UNLIMITED: "if there is no cap",
    UNDISCLOSED: "if it is unknown or withheld",
}


class Suggestion(NamedTuple):
    """What to do about a value."""

    advice: str
    fix: Fix | None = None


def spelling(text: str) -> str:
    """Return a word as the schema would spell it: `Read-Only` and `readOnly` give `read_only`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[- ]", "_", text.strip()).lower()


def suggest(value: Any, typed: str, key: str, shape: Shape) -> Suggestion | None:
    """Return advice on a value that its shape refuses, where there is any beyond the shape."""
    if value is None or value in ([], {}, ""):
        return _for_nothing(value, shape)
    if isinstance(value, list):
        return _for_list(value, shape)
    if isinstance(value, dict):
        return None
    takes_text = "string" in shape.types and not shape.words
    if takes_text and not isinstance(value, str):
        if not re.search(shape.keyword("pattern") or "", typed):
            return None
        kind = "a number" if is_number(value) else "a boolean"
        return Suggestion(f'YAML reads that as {kind}, so write "{typed}" in quotes', Fix(typed))
    return _for_number(value, typed, key, shape) or _for_word(typed, shape)


def _for_nothing(value: Any, shape: Shape) -> Suggestion | None:
    options = [f"`{word}` {when}" for word, when in _WHEN.items() if word in shape.words]
    if value is None and "object" in shape.types and not shape.keyword("minProperties"):
        if shape.keyword("required"):
            return None
        return Suggestion("write `{}` to disclose the name alone", Fix({}))
    if not options:
        return Suggestion("fill it in, or leave it out")
    return Suggestion(f"write {series(options, 'or')}")


def _for_list(items: list[Any], shape: Shape) -> Suggestion | None:
    if not all(isinstance(item, str) for item in items):
        return None
    if shape.entry and "object" in shape.entry.types:
        return Suggestion(f"write a mapping by name, as in {quoted(items[0] + ': {}')}")
    if len(items) == 1 and items[0] in shape.words:
        return Suggestion(f"write `{items[0]}` without the list", Fix(items[0]))
    return None


def _for_number(value: Any, typed: str, key: str, shape: Shape) -> Suggestion | None:
    if not {"number", "integer"} & set(shape.types):
        return None
    whole = "integer" in shape.types
    if isinstance(value, str) and (reading := read_quantity(value, key, whole)):
        value = reading.number
        if _fits(value, shape):
            if not reading.certain:
                return Suggestion(f"did you mean {value}?")
            return Suggestion(f"write the plain number {value}", Fix(value))
    if (is_number(value) and value <= 0) or spelling(typed) in _NO_CAP:
        if UNLIMITED in shape.words and spelling(typed) != UNLIMITED:
            return Suggestion("write `unlimited` if there is no cap")
        if key == "max_tokens":
            return Suggestion(f"write `{PER_MODEL}` if only the model's own window caps it")
    return None


def _fits(number: float, shape: Shape) -> bool:
    if "integer" in shape.types and number != int(number):
        return False
    above, most = shape.keyword("exclusiveMinimum"), shape.keyword("maximum")
    return (above is None or number > above) and (most is None or number <= most) and number < 2**53


def _for_word(typed: str, shape: Shape) -> Suggestion | None:
    word = spelling(typed)
    if "boolean" in shape.types and word in _BOOLEANS:
        return Suggestion(f"write `{str(_BOOLEANS[word]).lower()}`", Fix(_BOOLEANS[word]))
    if word in _NOTHING and (NONE in shape.words or UNLIMITED in shape.words):
        return _for_nothing(typed, shape)
    words = [choice for choice in shape.words if isinstance(choice, str)]
    if same := next((spelt for spelt in (word, typed.lower()) if spelt in words), None):
        return Suggestion(f"write `{same}`", Fix(same))
    if shape.item is not None:
        items = [spelling(part) for part in typed.split(",")]
        if len(set(items)) == len(items) and all(item in shape.item.words for item in items):
            return Suggestion(f"write the list `[{', '.join(items)}]`", Fix(items))
    elif word in _WHEN and UNDISCLOSED not in words and shape.takes_custom:
        return Suggestion(f"write `{word}` in place of the whole list")
    meant = closest(word, words)
    return Suggestion(f"did you mean `{meant}`?") if meant else None
