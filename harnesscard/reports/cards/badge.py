"""A badge that says how many core fields a card discloses."""

from harnesscard.card.disclosure import undisclosed
from harnesscard.card.model import Card
from harnesscard.card.schemas import core_profile
from harnesscard.reports.cards.sections import name_of
from harnesscard.reports.pages import render_page


def to_svg(card: Card) -> str:
    """Return the badge. It counts disclosure, and says nothing of whether the card is true."""
    total = len(core_profile())
    return render_page(
        "badge.svg", name=name_of(card), disclosed=total - len(undisclosed(card)), total=total
    )
