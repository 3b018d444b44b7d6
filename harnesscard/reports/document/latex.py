"""A report as LaTeX, to `\\input` whole or to copy tables from."""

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
from harnesscard.reports.tables import Group, Table

_PACKAGES = r"% Needs \usepackage{array,booktabs,graphicx,longtable}"
_HEADINGS = ["subsection", "subsubsection"]
# A table within these bounds fits a page, at worst a little shrunk.
_MOST_ROWS, _MOST_CHARACTERS = 40, 125
_SHRUNK = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


def to_latex(document: Document) -> str:
    """Return the report as a fragment of a document."""
    answer = spans.to_latex(document.answer)
    return "\n\n".join([f"{_PACKAGES}\n{answer}", *_blocks(document.without_plots(), 0)])


def _blocks(blocks: Sequence[Block], depth: int) -> Iterator[str]:
    for block in blocks:
        match block:
            case Paragraph(text, kind):
                yield r"\textbf{Caution:} " * (kind == "caution") + spans.to_latex(text)
            case Headlines() | Cautions():
                items = (rf"\item {spans.to_latex(line)}" for line in block.lines())
                yield "\n".join([r"\begin{itemize}\raggedright", *items, r"\end{itemize}"])
            case Listing(caption):
                table, left_out = block.first()
                yield _table(table, f"{caption} {left_out}".strip())
            case Section(title, inner):
                yield rf"\{_HEADINGS[min(depth, 1)]}*{{{spans.to_latex(title)}}}"
                yield from _blocks(inner, depth + 1)


def _table(table: Table, caption: str) -> str:
    rows = [row for row in table.rows if not isinstance(row, Group)]
    cells = [[spans.to_text(cell) for cell in row] for row in (table.headers, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    broken = any("\n" in cell for row in cells for cell in row)
    if broken or len(table.rows) > _MOST_ROWS or sum(widths) > _MOST_CHARACTERS:
        shares = [min(width, 28) + 5 for width in widths]
        # Floats that still wait for a place would come after a table of several pages.
        opening = "\\clearpage\n" * (len(table.rows) > _MOST_ROWS) + r"{\footnotesize"
        return "\n".join([opening, table.to_long_latex(shares, caption), "}"])
    return "\n".join(
        [
            r"\begin{table}[!htbp]",
            r"\centering\small",
            rf"\caption{{{spans.to_latex(caption)}}}",
            r"\smallskip",
            _SHRUNK,
            table.to_latex() + "}",
            r"\end{table}",
        ]
    )
