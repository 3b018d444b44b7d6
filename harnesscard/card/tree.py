"""Build data and positions from the parser's events.

ruamel.yaml's own loaders keep no positions in safe mode, are slow in round-trip mode, and crash
on deep nesting.
"""

import math
import re
from typing import Any

from ruamel.yaml import events

from harnesscard import pointers
from harnesscard.card.events import NextEvent, parse_with
from harnesscard.card.problems import FatalFaultError, Fault, Fix, Position, Problem, Span, quoted
from harnesscard.card.scalars import config_value, core_value
from harnesscard.files import MIB, describe_size

MAX_DEPTH = 64
MAX_EXPANDED_SIZE = 8 * MIB
MAX_EXACT_INTEGER = 2**53 - 1

_TAG = "tag:yaml.org,2002:"
_TYPES_OF_TAG = {"int": (int,), "float": (int, float), "bool": (bool,), "null": (type(None),)}
_SURROGATE = re.compile("[\ud800-\udfff]")


class Node:
    """A value with the events that wrote it. `members` is None for a scalar or an alias."""

    __slots__ = ("first", "key", "last", "members", "value")

    def __init__(self, value: Any, first: Any, last: Any, members: Any = None) -> None:
        self.value, self.first, self.last = value, first, last
        self.members: dict[str, Node] | None = members
        self.key: Any = None


def span_of(first: Any, last: Any) -> Span:
    """Return the text from one event to another."""
    start, end = first.start_mark, last.end_mark
    return Span(Position(start.line, start.column), Position(end.line, end.column))


def build_tree(text: str, lenient: bool = False) -> tuple[Node | None, list[Fault]]:
    """Parse one document. `lenient` reads as other tools do, and finds no faults of its own."""

    def build(next_event: NextEvent, restore: dict[int, int]) -> tuple[Node | None, list[Fault]]:
        builder = _Builder(next_event, restore, lenient)
        return builder.document(), [] if lenient else builder.faults

    return parse_with(text, build)


class _Builder:
    def __init__(self, next_event: NextEvent, restore: dict[int, int], lenient: bool) -> None:
        self.next_event, self.restore, self.lenient = next_event, restore, lenient
        self.plain_value = config_value if lenient else core_value
        self.faults: list[Fault] = []
        self.path: list[str] = []
        # An anchor's value, expanded size and height; None while it is still open.
        self.anchors: dict[str, tuple[Any, int, int] | None] = {}
        self.expanded = 0
        self.deepest = 0

    def document(self) -> Node | None:
        root = None
        self.next_event()
        while not isinstance(start := self.next_event(), events.StreamEndEvent):
            node = self.node(self.next_event())
            self.next_event()
            if node.value is None:
                continue  # A `---` at the end starts no second document that anyone meant.
            if root is not None:
                what, advice = "a second document starts here", "keep one document in a file"
                raise FatalFaultError("unsupported-yaml", what, advice, span_of(start, start).start)
            root = node
        return root

    def node(self, event: Any) -> Node:
        kind = type(event)
        if kind is events.AliasEvent:
            return self.alias(event)
        if event.anchor is None:
            if kind is not events.ScalarEvent:
                return self.collection(event)
            # Most values are plain words, and lint's speed is mostly theirs.
            text = event.value
            if text.isascii() and event.ctag is None and self.plain_value(text) == text:
                return Node(text, event, event)
            return self.scalar(event)
        self.anchors[event.anchor] = None
        expanded, deepest, self.deepest = self.expanded, self.deepest, len(self.path)
        node = self.scalar(event) if kind is events.ScalarEvent else self.collection(event)
        written = node.last.end_mark.index - event.start_mark.index
        size = written + self.expanded - expanded
        self.anchors[event.anchor] = (node.value, size, self.deepest - len(self.path))
        self.deepest = max(deepest, self.deepest)
        return node

    def alias(self, event: Any) -> Node:
        at, name = span_of(event, event).start, quoted("*" + event.anchor)
        if event.anchor not in self.anchors:
            advice = "put text that starts with `*` in quotes"
            raise FatalFaultError("syntax-error", f"the alias {name} has no anchor", advice, at)
        if (anchor := self.anchors[event.anchor]) is None:
            what = f"the alias {name} is inside its own anchor"
            raise FatalFaultError("unsupported-yaml", what, "write the value out", at)
        value, size, height = anchor
        self.expanded += size
        if self.expanded > MAX_EXPANDED_SIZE:
            what = f"aliases expand past the limit of {describe_size(MAX_EXPANDED_SIZE)}"
            raise FatalFaultError("limit-exceeded", what, "use fewer aliases", at)
        self.reach(len(self.path) + height, event)
        return Node(value, event, event)

    def reach(self, depth: int, event: Any) -> None:
        if depth > MAX_DEPTH:
            what, at = f"nested deeper than the limit of {MAX_DEPTH}", span_of(event, event).start
            raise FatalFaultError("limit-exceeded", what, "flatten it", at)
        self.deepest = max(self.deepest, depth)

    def collection(self, first: Any) -> Node:
        self.reach(len(self.path) + 1, first)
        if first.ctag is not None and first.tag not in ("!", _TAG + "map", _TAG + "seq"):
            self.refuse_tag(first)
        members: dict[str, Node] = {}
        if type(first) is events.SequenceStartEvent:
            while type(event := self.next_event()) is not events.SequenceEndEvent:
                self.path.append(str(len(members)))
                node = self.node(event)
                members[self.path.pop()] = node
            return Node([node.value for node in members.values()], first, event, members)
        merged: dict[str, Any] = {}
        while type(event := self.next_event()) is not events.MappingEndEvent:
            self.path.append(key := self.key(event))
            node = self.node(self.next_event())
            node.key = event
            if key == "<<" and not event.style:
                merged = self.merge(node) | merged
            elif key in members and not self.lenient:
                self.refuse_duplicate(key, members[key].key, event)
            else:
                members[key] = node
            self.path.pop()
        data = {key: node.value for key, node in members.items()}
        return Node(merged | data if merged else data, first, event, members)

    def key(self, event: Any) -> str:
        if type(event) is not events.ScalarEvent:
            at = span_of(event, event).start
            advice = "put text that starts with `{`, `[` or `*` in quotes"
            raise FatalFaultError("unsupported-yaml", "a key must be text", advice, at)
        key: str = event.value
        if key.isascii() and not (event.style or event.ctag or event.anchor):
            value = core_value(key)
        else:
            key, value = self.text(event), self.node(event).value
        if type(value) is not str:
            what = f"the key {quoted(key)} is not text"
            pointer = pointers.join("", *self.path, key)
            problem = Problem(pointer, what, "put it in quotes", on_key=True, fix=Fix(key))
            self.faults.append(Fault("unsupported-yaml", problem))
        return key

    def merge(self, node: Node) -> dict[str, Any]:
        self.refuse(node.key, "merge keys (`<<`) are not allowed", "write the members out")
        merged: dict[str, Any] = {}
        for part in node.value if isinstance(node.value, list) else [node.value]:
            if isinstance(part, dict):
                merged = part | merged
        return merged

    def text(self, event: Any) -> str:
        text: str = event.value
        if text.isascii():
            return text
        if _SURROGATE.search(text):
            # JSON writes a character beyond U+FFFF as two escapes.
            raw = text.encode("utf-16", "surrogatepass")
            text = raw.decode("utf-16", "replace")
            if text.encode("utf-16") != raw:
                self.refuse(event, "this text holds half of a surrogate pair", "remove the escape")
        return text.translate(self.restore)

    def scalar(self, event: Any) -> Node:
        text = self.text(event)
        if event.ctag is None:
            value = text if event.style else self.plain_value(text)
        else:
            value = self.tagged(event, text)
        if type(value) is not str and not self.lenient and (why := why_not_json(value)):
            self.refuse(event, f"{quoted(text)} {why}", NUMBER_ADVICE, rule="invalid-value")
            value = None
        return Node(value, event, event)

    def tagged(self, event: Any, text: str) -> Any:
        if event.tag in ("!", _TAG + "str"):
            return text
        value = self.plain_value(text)
        if type(value) not in _TYPES_OF_TAG.get(event.tag.removeprefix(_TAG), ()):
            self.refuse_tag(event)
        return value

    def refuse_tag(self, event: Any) -> None:
        tag = quoted(event.tag.replace(_TAG, "!!"))
        self.refuse(event, f"the tag {tag} is not allowed here", "remove it, or quote the text")

    def refuse_duplicate(self, key: str, first: Any, second: Any) -> None:
        lines = f"line {first.start_mark.line + 1} and line {second.start_mark.line + 1}"
        what = f"{quoted(key)} is given twice, on {lines}"
        self.refuse(second, what, "keep the one that is true", rule="duplicate-key")

    def refuse(self, event: Any, what: str, advice: str, rule: str = "unsupported-yaml") -> None:
        problem = Problem(pointers.join("", *self.path), what, advice, span=span_of(event, event))
        self.faults.append(Fault(rule, problem))


NUMBER_ADVICE = "write a plain number, `unlimited` for no cap, or text in quotes"


def why_not_json(value: Any) -> str | None:
    """Say why a number would not mean the same to every JSON reader."""
    if isinstance(value, float) and not math.isfinite(value):
        return "is not a finite number"
    if isinstance(value, int) and abs(value) > MAX_EXACT_INTEGER:
        return "is too large for JSON to hold exactly"
    return None
