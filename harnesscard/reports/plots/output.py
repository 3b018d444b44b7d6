"""Write a plot into a page, or as a file. The same plot always gives the same bytes."""

import io
import re
import warnings
from collections.abc import Iterable
from pathlib import Path

from markupsafe import Markup

from harnesscard.files import write_whole
from harnesscard.reports.plots.style import COLOURS, NARROW, WIDE, Plot, drawn

_NO_METADATA: dict[str, dict[str, None]] = {
    "svg": dict.fromkeys(["Creator", "Date", "Format", "Type"]),
    "pdf": dict.fromkeys(["Creator", "Producer", "CreationDate"]),
    "png": dict.fromkeys(["Software"]),
}
_VARIABLES = {colour: f"var(--{name})" for name, colour in COLOURS.items()}


def _render(plot: Plot, kind: str, width: float = WIDE) -> bytes:
    stream = io.BytesIO()
    with warnings.catch_warnings():
        # In an SVG, the viewer's fonts set the characters that matplotlib's lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        with drawn(plot, width) as figure:
            figure.savefig(stream, format=kind, metadata=_NO_METADATA[kind])
    return stream.getvalue()


def save_plots(plots: Iterable[Plot], folder: Path) -> None:
    """Write each plot into a folder as SVG, PDF and PNG."""
    for plot in plots:
        for kind in _NO_METADATA:
            write_whole(folder / f"{plot.name}.{kind}", _render(plot, kind))


def figure_html(plot: Plot) -> Markup:
    """Return a captioned figure that follows the page's theme. The page includes plots.css."""
    return Markup('<figure class="plot">\n{}\n{}\n<figcaption>{}</figcaption>\n</figure>').format(
        _inline_svg(plot, "wide", WIDE), _inline_svg(plot, "narrow", NARROW), plot.caption
    )


def _inline_svg(plot: Plot, size: str, width: float) -> Markup:
    def adapt(hit: re.Match[str]) -> str:
        tag = re.sub(r'<g id="[^"]*"', "<g", hit[0])
        tag = re.sub(r'( id="|href="#|url\(#)', rf"\g<1>{plot.name}-{size}-", tag)
        tag = re.sub(r"font-family: [^;\"]*;? ?", "", tag)
        return re.sub(r"#[0-9a-f]{6}\b", lambda colour: _VARIABLES.get(colour[0], colour[0]), tag)

    svg = _render(plot, "svg", width).decode()
    view = re.findall(r'viewBox="([^"]*)"', svg)[0]
    # What comes before holds a rule for `*`, which would style the whole page.
    body = svg.partition("</defs>")[2]
    # Only tags are rewritten, never a user's text, in which `<` is escaped.
    body = re.sub(r"\n *", "", re.sub(r"<[^>]*>", adapt, body.replace(" \n", " ")))
    opening = Markup('<svg class="{}" viewBox="{}" role="img" aria-label="{}">')
    return opening.format(size, view, plot.caption) + Markup(body)
