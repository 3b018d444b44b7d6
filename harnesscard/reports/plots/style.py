"""The look that every plot shares, and the frame in which one is drawn."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from matplotlib import style
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from harnesscard.reports.escaping import one_line

# The first value of each variable in the pages' style sheet is the light theme's.
_STYLE_SHEET = (Path(__file__).parents[1] / "templates" / "base.css").read_text(encoding="utf-8")
COLOURS = {
    name: to_hex(value)
    for name, value in reversed(re.findall(r"--([\w-]+): (#[0-9a-f]+);", _STYLE_SHEET))
}
INK, MUTED, LINE, PAPER = (COLOURS[name] for name in ("ink", "muted", "line", "paper"))
SERIES = [COLOURS[name] for name in sorted(COLOURS) if name.startswith("series-")]
# Shapes tell series apart where colour cannot, as in print.
MARKERS = ["o", "s", "^", "D", "v", "P"]

# Inches: a paper's text block, and a phone's screen.
WIDE, NARROW = 7.0, 3.7
FONT_SIZE = 9

_SETTINGS = {
    "axes.axisbelow": True,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": cycler(color=SERIES),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": FONT_SIZE,
    "axes.titleweight": "bold",
    "axes.facecolor": "none",
    "figure.facecolor": PAPER,
    "font.size": FONT_SIZE,
    "grid.color": LINE,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    "lines.markersize": 5,
    # Publishers refuse the default, Type 3.
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
    "svg.fonttype": "none",
    "svg.hashsalt": "harnesscard",
    "text.color": INK,
    "text.parse_math": False,
    "xtick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.color": MUTED,
    "ytick.labelcolor": INK,
}


@dataclass(frozen=True)
class Plot:
    """A plot that is drawn when it is wanted.

    Attributes:
        name: Its files' stem, unique on a page.
        caption: What it shows, and what it leaves out.
        draw: Fills a figure, whose width is given, and sets its height.
    """

    name: str
    caption: str
    draw: Callable[[Figure], None]


@contextmanager
def drawn(plot: Plot, width: float = WIDE) -> Iterator[Figure]:
    """Draw a plot in our style, whatever the user's matplotlibrc says."""
    with style.context(["default", _SETTINGS]):
        figure = Figure(figsize=(width, 3), layout="constrained")
        plot.draw(figure)
        yield figure


def is_narrow(figure: Figure) -> bool:
    """Tell whether a figure is for a phone."""
    return figure.get_figwidth() < WIDE


def label(name: str, width: int = 40) -> str:
    """Fit a user's name on one line. The middle goes, as names tend to differ at their ends."""
    text = one_line(name)
    if len(text) <= width:
        return text
    head = (width - 1) // 2
    return f"{text[:head]}…{text[head + 1 - width :]}"
