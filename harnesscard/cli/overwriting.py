"""Keep a slip of `-o` from replacing a card with a report."""

from pathlib import Path

from harnesscard.card.discovery import is_card
from harnesscard.files import FileError


def spare_cards(output: Path | None) -> None:
    """Refuse an output file that holds a card, even a broken one."""
    # A page may quote a whole card.
    if output is not None and output.suffix.lower() != ".md" and is_card(output):
        raise FileError(output, "this is a card; write the output to another file")
