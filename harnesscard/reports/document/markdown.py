"""A report as Markdown, for a pull request or a README."""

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


def to_markdown(document: Document) -> str:
    """Return the report as Markdown."""
    return "\n\n".join([spans.to_markdown(document.answer), *_blocks(document.without_plots(), 2)])


def _blocks(blocks: Sequence[Block], level: int) -> Iterator[str]:
    for block in blocks:
        match block:
            case Paragraph(text, kind):
                yield "> **Caution:** " * (kind == "caution") + spans.to_markdown(text)
            case Listing(caption):
                table, left_out = block.first()
                yield from filter(None, [spans.to_markdown(caption), table.to_markdown(), left_out])
            case Headlines() | Cautions():
                yield "\n".join(f"- {spans.to_markdown(line)}" for line in block.lines())
            case Section(title, inner):
                yield f"{'#' * level} {spans.to_markdown(title)}"
                yield from _blocks(inner, level + 1)
