"""Scores as a heat map of models by harnesses."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

from harnesscard import decimals
from harnesscard.reports.plots.style import (
    FONT_SIZE,
    MUTED,
    PAPER,
    SERIES,
    Plot,
    is_narrow,
    labels,
    letters_within,
    score_span,
    text_width,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Scores = Mapping[tuple[str, str], float | None]

_MOST_MODELS, _MOST_HARNESSES = 45, 30
# Inches.
_NARROWEST_CELL, _WIDEST_CELL = 0.168, 2.0


def heat_map(scores: Scores, caption: str) -> Plot:
    """Plot the score of each (model, harness) that was run. None is a cell without a usable one."""
    harnesses = Counter(harness for _, harness in scores)
    columns = [name for name, _ in harnesses.most_common(_MOST_HARNESSES)]
    fullest = Counter(model for model, harness in scores if harness in columns)
    rows = {name for name, _ in fullest.most_common(_MOST_MODELS)}
    shown = {key: score for key, score in scores.items() if key[0] in rows and key[1] in columns}
    shades = score_span([score for score in shown.values() if score is not None] or [0])

    caption += f" Shades strengthen from {shades[0]:.0f} to {shades[1]:.0f} points."
    columns = [name for name in columns if any(harness == name for _, harness in shown)]
    if len(shown) < len(rows) * len(columns):
        caption += " A blank cell has no result."
    if None in shown.values():
        caption += " “?” marks a cell with no verdict, or with a contradicted claim."
    left_out = (
        f"Left out: {len(scores) - len(shown):,} of {len(scores):,} cells. There is room for "
        f"{_MOST_MODELS} models and {_MOST_HARNESSES} harnesses, those with the most results first."
    ) * (len(shown) < len(scores))
    return Plot("grid", caption, lambda figure: _draw(figure, shown, columns, shades), left_out)


def _draw(figure: Figure, scores: Scores, columns: list[str], shades: tuple[float, float]) -> None:
    crowded = is_narrow(figure) or len(columns) > 12
    everyone = [model for model, _ in scores]
    margin = 1.55 if is_narrow(figure) else 2 if crowded else 3
    names = labels(everyone, letters_within(margin, everyone))
    room = figure.get_figwidth() - text_width(names.values()) - 0.2
    # Columns that do not fit go into further bands, each with the models that it needs.
    count = -(-len(columns) // max(1, int(room / _NARROWEST_CELL)))
    across = -(-len(columns) // count)
    bands = [columns[at : at + across] for at in range(0, len(columns), across)]
    cell = min(room / across, _WIDEST_CELL)
    headings, upright, headroom = _headings(columns, cell)
    row_height = 0.34 if len(names) <= 10 else 0.18
    rows = [list(dict.fromkeys(m for m, h in scores if h in band)) for band in bands]
    heights = [len(models) * row_height for models in rows]
    figure.set_figheight(sum(heights) + len(bands) * (0.15 + headroom))

    panels = figure.subplots(len(bands), squeeze=False, height_ratios=heights)[:, 0]
    for axes, band, models in zip(panels, bands, rows, strict=True):
        _fill(axes, scores, models, band, shades, small=cell < 0.36)
        axes.set_xticks(range(len(band)), [headings[name] for name in band])
        axes.set_yticks(range(len(models)), [names[name] for name in models])
        axes.set(xlim=(-0.5, room / cell - 0.5), ylim=(len(models) - 0.5, -0.5))
        axes.spines[:].set_visible(False)
        axes.xaxis.tick_top()
        axes.tick_params(length=0, labelsize=FONT_SIZE - crowded)
        if upright:
            # Anchored at their start, they stay aligned in the page's font too.
            for heading in axes.get_xticklabels():
                heading.set(rotation=90, rotation_mode="anchor", ha="left", va="center")


def _headings(names: list[str], cell: float) -> tuple[dict[str, str], bool, float]:
    """Return the columns' headings, whether they stand upright, and their height."""
    letters = letters_within(cell, names)
    if letters >= 9:
        short = labels(names, 3 * letters)
        wrapped = {name: textwrap.fill(text, letters) for name, text in short.items()}
        return wrapped, False, 0.15 * max(text.count("\n") + 1 for text in wrapped.values())
    short = labels(names, 26)
    longest = text_width(short.values())
    return short, longest > cell, longest if longest > cell else 0.15


def _fill(
    axes: Axes,
    scores: Scores,
    models: list[str],
    harnesses: list[str],
    shades: tuple[float, float],
    small: bool,
) -> None:
    from matplotlib.collections import PolyCollection

    squares, colours = [], []
    for y, model in enumerate(models):
        for x, harness in enumerate(harnesses):
            squares.append(
                [(x + a / 2, y + b / 2) for a, b in ((-1, -1), (-1, 1), (1, 1), (1, -1))]
            )
            score = scores.get((model, harness))
            if score is None:
                colours.append((MUTED, 0.05))
                text = "?" * ((model, harness) in scores)
            else:
                # Opacity, unlike a colour map, suits both themes; the figures stay legible on it.
                strength = (score - shades[0]) / (shades[1] - shades[0])
                colours.append((SERIES[0], 0.12 + 0.48 * strength))
                text = f"{score:.0f}" if small else decimals.points(score)
            if text:
                size = FONT_SIZE - 2 * small
                axes.text(x, y, text, ha="center", va="center_baseline", size=size, in_layout=False)
    axes.add_collection(PolyCollection(squares, facecolors=colours, edgecolors=PAPER))
