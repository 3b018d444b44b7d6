"""A report for a terminal. Only there does it wrap, so a pipe's output is always the same."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence

from harnesscard.reports import spans
from harnesscard.reports.document.blocks import (
    Block,
    Cautions,
    Document,
    Headlines,
    Listing,
    Paragraph,
    Section,
)
from harnesscard.reports.spans import Inline, Span
from harnesscard.text import count, series

_WIDEST = 100


def to_text(document: Document, colour: bool = False) -> str:
    """Return the report as text."""
    answer = _wrapped(_styled(document.answer, "strong"), colour)
    return "\n\n".join([answer, *_blocks(document.without_plots(), colour, depth=0)])


def _blocks(blocks: Sequence[Block], colour: bool, depth: int) -> Iterator[str]:
    for block in blocks:
        match block:
            case Paragraph(text, "caution"):
                yield _wrapped([Span("Caution: ", "gap"), text], colour)
            case Paragraph(text, kind):
                yield _wrapped(_styled(text, "muted") if kind == "note" else text, colour)
            case Headlines():
                yield _headlines(block, colour)
            case Listing():
                yield from _listing(block, colour)
            case Cautions():
                yield _cautions(block, colour)
            case Section(title, inner, minor=False):
                heading = spans.to_text(Span(title, "strong"), colour)
                rule = "-" if depth else "="
                yield f"{heading}\n{rule * min(len(title), _WIDEST)}"
                yield from _blocks(inner, colour, depth + 1)
    if minor := [block.title for block in blocks if isinstance(block, Section) and block.minor]:
        named = series((f"“{title}”" for title in minor), most=2)
        yield _left_out(f"Left out: {named}. Every other format has all.", colour)


def _headlines(block: Headlines, colour: bool) -> str:
    names = max(len(item.name) for item in block.items)
    values = [len(spans.to_text(item.value)) for item in block.items]
    return "\n".join(
        _wrapped(
            [
                f"{name:<{names}}  {' ' * (max(values) - width)}",
                _styled(value, "strong"),
                "  ",
                _styled(detail, "muted"),
            ],
            colour,
            indent=names + max(values) + 4,
        ).rstrip()
        for (name, value, detail), width in zip(block.items, values, strict=True)
    )


def _listing(block: Listing, colour: bool) -> Iterator[str]:
    # A note in place of a row or two would save nothing.
    table, left_out = block.first(block.brief if block.length > block.brief + 2 else block.length)
    yield f"{_wrapped(block.caption, colour)}\n\n{table.to_text(colour)}"
    if left_out:
        yield _left_out(left_out, colour)


def _cautions(block: Cautions, colour: bool) -> str:
    first, rest = block.split()
    lines = [_wrapped(f"- {finding}", colour, indent=2) for finding in first]
    if rest:
        rules = series(dict.fromkeys(finding.rule for finding in rest))
        more = count(len(rest), "more warning")
        lines.append(_left_out(f"Left out: {more} of {rules}. Every other format has all.", colour))
    return "\n".join(lines)


def _left_out(sentence: str, colour: bool) -> str:
    return _wrapped(Span(sentence, "muted"), colour)


def _styled(text: Inline, style: spans.Style) -> list[Span]:
    return [span if span.style == "gap" else Span(span.text, style) for span in spans.flatten(text)]


def _wrapped(text: Inline, colour: bool, indent: int = 0) -> str:
    painted = spans.to_text(text, colour)
    if not colour:
        return painted
    # Colour codes count towards the width, which only makes a line a little short.
    width = max(min(shutil.get_terminal_size().columns, _WIDEST), indent + 20)
    return textwrap.fill(
        painted,
        width,
        subsequent_indent=" " * indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
