"""Keep a slip of `-o` from replacing a card with a report."""

from pathlib import Path

from harnesscard.card.loading import load
from harnesscard.errors import InputError
from harnesscard.files import FileError


def spare_cards(output: Path | None) -> None:
    """Refuse an output file that holds a card."""
    if output is None or not output.is_file():
        return
    try:
        load(output)
    except InputError:
        return
    raise FileError(output, "this is a card; write the output to another file")
