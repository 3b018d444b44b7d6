"""Read the everyday YAML of a card line by line, in a third of the real parser's time.

This knows one entry to a line, brackets that close on their line, and `>-` paragraphs. It gives up
on all else and on every fault, so the real parser alone decides what is valid and says why not. A
property test and the fuzzer hold the two to the same data.
"""

import re
from typing import Any

from harnesscard.card.problems import Position, Span
from harnesscard.card.scalars import core_value, why_not_json

_KEY = r"(?!(?i:true|false|null):)[A-Za-z_/][\w/.~-]{0,200}+"
_QUOTED = r""""[^"\\\n]*+"|'[^'\n]*+'"""
_PLAIN = r"(?>-?[\w/](?:[^ :\n]++|:(?=[^ \n])| ++(?=[^#:\n]))*)"
_ITEM = rf"{_QUOTED}|(?>-?[\w/](?:[\w/.+-]++| (?=[\w-]))*)"
_LIST = rf"\[(?:(?:{_ITEM})(?:, ?|(?=\])))*\]"
_MAPPING = rf"\{{(?:{_KEY}: (?:{_ITEM}|{_LIST})(?:, |(?=\}})))*\}}"
# Spaces or an indented `#` after its last line could still be part of a paragraph.
_PARAGRAPH = r"(?>>-\n(?P<pad>(?P=indent) ++)\S.*(?:\n(?P=pad)\S.*)*)(?=\n++(?: *+[^\s#]|#|\Z))"
_BLANK_LINES = r"(?: *+(?:#.*)?\n)*"

_LEADING = re.compile(_BLANK_LINES)
_ENTRY = re.compile(
    rf"(?P<indent> *+)(?:(?P<key>{_KEY}):|-(?= ))"
    rf"(?: ++(?P<value>{_PLAIN}|{_QUOTED}|{_LIST}|{_MAPPING}|{_PARAGRAPH}))?"
    rf"(?: ++#.*| *+)\n{_BLANK_LINES}|(?P<rest>(?s:.+))"
)
_ITEMS = re.compile(_ITEM)
_MEMBERS = re.compile(rf"({_KEY}): ({_ITEM}|{_LIST})")
_DEEPEST = 16
# The patterns keep a way back for every line, which on a huge text takes much memory.
_LONGEST = 64 * 1024


class _UnusualError(Exception):
    """The text needs the real parser."""


def read_everyday_yaml(text: str) -> dict[str, Any] | None:
    """Return the mapping that a text holds, or None if the text needs the real parser."""
    text = text.replace("\r\n", "\n") + "\n"
    if len(text) > _LONGEST or not text.replace("\n", "").isprintable():
        return None
    try:
        return _document(_ENTRY.findall(_LEADING.sub("", text, count=1))) or None
    except _UnusualError:
        return None


def top_key_span(text: str, key: str) -> Span:
    """Return where a text that `read_everyday_yaml` has read writes a key that its root has."""
    line = text.count("\n", 0, f"\n{text}".index(f"\n{key}:"))
    return Span(Position(line, 0), Position(line, len(key)))


def _document(entries: list[tuple[str, str, str, str, str]]) -> dict[str, Any]:
    root: dict[str, Any] = {}
    holder: Any = root
    holder_column = 0
    above: list[tuple[Any, int]] = []
    # The previous entry's key, if it had no value on its line.
    opener = ""
    for indent, key, written, _, rest in entries:
        column = len(indent)
        kind: Any = dict if key else list
        # A list may stand right under its key.
        if opener and (column > holder_column or (column == holder_column and not key)):
            above.append((holder, holder_column))
            holder[opener] = kind()
            holder, holder_column = holder[opener], column
        while column != holder_column or type(holder) is not kind:
            if not above or column > holder_column:
                raise _UnusualError
            holder, holder_column = above.pop()
        if key and key not in holder and len(above) < _DEEPEST:
            holder[key] = _value(written) if written else None
        elif written and not key and not rest:
            holder.append(_value(written))
        else:
            raise _UnusualError
        opener = "" if written else key
    return root


def _value(written: str) -> Any:
    start = written[0]
    if start not in "\"'>[{":
        value = core_value(written)
        if type(value) is not str and why_not_json(value):
            raise _UnusualError
        return value
    if start == "[":
        return [_value(item) for item in _ITEMS.findall(written)]
    if start == "{":
        members = _MEMBERS.findall(written)
        mapping = {key: _value(member) for key, member in members}
        if len(mapping) < len(members):
            raise _UnusualError
        return mapping
    if start == ">":
        return " ".join(line.lstrip(" ") for line in written.split("\n")[1:])
    return written[1:-1]
