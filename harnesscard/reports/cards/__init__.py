"""Render one card, or compare several."""

import os
from collections.abc import Iterable, Mapping

from harnesscard.card.loading import CardSource, load
from harnesscard.card.model import Card
from harnesscard.errors import InputError
from harnesscard.reports.cards import badge, comparison, single
from harnesscard.text import series

FORMATS = ("markdown", "html", "latex", "svg")

_LATEX_FRAME = (
    r"% Needs \usepackage{array,booktabs,longtable}, and \onecolumn in a two-column paper.",
    r"\begingroup\footnotesize\setlength{\tabcolsep}{4pt}\renewcommand{\arraystretch}{1.15}",
    r"\setlength{\LTcapwidth}{\linewidth}",
)


def render(cards: CardSource | Iterable[CardSource], format: str = "markdown") -> str:
    """Render a card, or a comparison of several with the fields that differ first.

    Args:
        cards: A card, its path or its data, or a list of them.
        format: `markdown`, `html` (one self-contained page), `latex` (tables for an appendix)
            or `svg` (a disclosure badge, for one card).

    Raises:
        CardError: A card is not valid.
        ValueError: There is no such format, no card, or more than one card for a badge.
    """
    if format not in FORMATS:
        raise InputError(f"there is no format {format!r}; choose {series(FORMATS, 'or')}")
    given = [cards] if isinstance(cards, Card | str | os.PathLike | Mapping) else cards
    loaded = [load(card) for card in given]
    if not loaded:
        raise InputError("there is no card to render")
    card, alone = loaded[0], len(loaded) == 1
    if format == "markdown":
        return single.to_markdown(card) if alone else comparison.to_markdown(loaded)
    if format == "html":
        return single.to_html(card) if alone else comparison.to_html(loaded)
    if format == "latex":
        tables = single.to_latex(card) if alone else comparison.to_latex(loaded)
        return "\n".join([*_LATEX_FRAME, *tables, r"\endgroup"]) + "\n"
    if not alone:
        raise InputError(f"a badge is for one card, not {len(loaded)}")
    return badge.to_svg(card)
