"""The variances of a grid, and the ratio that answers "harness or model?"."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from harnesscard.analysis.records import Component, Ratio, Variance
from harnesscard.reports.plots.style import INK, MUTED, SERIES, Plot, legend_below

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PLAIN: dict[str, Any] = {
    "marker": "D",
    "color": SERIES[1],
    "fillstyle": "none",
    "linestyle": "none",
}
_CORRECTED: dict[str, Any] = {"marker": "o", "color": SERIES[0]}
# Powers of ten, on each side of 1.
_REACH = 2


def variances(parts: Mapping[str, Component], ratio: Ratio | None) -> Plot:
    """Plot each variance as the paper computes it and less its noise, and the ratio below."""
    intervals = any(isinstance(part, Variance) and part.interval for part in parts.values())
    caption = "The variances" + (
        ", with 95% intervals for HV and MV." if intervals else ". These data give no intervals."
    )
    if any(part.corrected is not None and part.corrected <= 0 for part in parts.values()):
        caption += " A corrected value at or below 0 is no more than noise."
    if ratio and ratio.interval:
        caption += (
            " The verdict is “cannot tell” unless the ratio's interval keeps to one side of 1;"
            " an arrow marks an end that is open or off the scale."
        )
    return Plot("variances", caption, lambda figure: _draw(figure, parts, ratio))


def _draw(figure: Figure, parts: Mapping[str, Component], ratio: Ratio | None) -> None:
    if ratio and ratio.interval:
        axes, below = figure.subplots(
            2, height_ratios=[len(parts), 1.4], gridspec_kw={"hspace": 0.08}
        )
        _draw_ratio(below, ratio, ratio.interval)
    else:
        axes = figure.subplots()
    for y, part in enumerate(parts.values()):
        interval = part.interval if isinstance(part, Variance) else None
        _draw_row(axes, y, part.value, part.corrected, interval)
    axes.axvline(0, color=MUTED, linewidth=0.6)
    axes.set_xlabel("Variance, in points²")
    _name_rows(axes, list(parts))

    entries = [(axes.plot([], **_PLAIN)[0], "As in the paper")]
    if any(part.corrected is not None for part in parts.values()):
        entries.append((axes.plot([], **_CORRECTED)[0], "Noise-corrected"))
    figure.set_figheight(0.9 + 0.9 * len(figure.axes) + legend_below(figure, entries))


def _draw_row(
    axes: Axes,
    y: int,
    value: float | None,
    corrected: float | None,
    interval: tuple[float, float] | None,
) -> None:
    if interval:
        axes.plot(interval, [y, y], color=SERIES[0])
    if corrected is not None:
        axes.plot(corrected, y, **_CORRECTED)
    if value is not None:
        axes.plot(value, y, **_PLAIN)


def _draw_ratio(axes: Axes, ratio: Ratio, interval: tuple[float, float | None]) -> None:
    def place(value: float | None) -> float | None:
        return math.log10(value) if value and 10**-_REACH <= value <= 10**_REACH else None

    def end(value: float | None) -> float:
        found = place(value)
        if found is None:
            above = value is None or value > 1
            found = _REACH if above else -_REACH
            axes.plot(found, 0, ">" if above else "<", color=SERIES[0])
        return found

    _draw_row(
        axes, 0, place(ratio.value), place(ratio.corrected), (end(interval[0]), end(interval[1]))
    )
    powers = range(-_REACH, _REACH + 1)
    axes.set_xticks(powers, [f"{10**power:g}" for power in powers])
    axes.set_xlim(-_REACH - 0.15, _REACH + 0.15)
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.set_xlabel("← the model · the harness →")
    _name_rows(axes, ["HV / MV"])


def _name_rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.spines["left"].set_visible(False)
    axes.tick_params(length=0)
    axes.grid()
