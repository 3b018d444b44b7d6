"""Load and validate cards."""

import os
from collections.abc import Mapping
from typing import Any

from harnesscard.card.document import Document, decode_document, document_of, read_document
from harnesscard.card.locating import locate_faults
from harnesscard.card.model import Card, path_of
from harnesscard.card.validation import faults_of
from harnesscard.errors import CardError
from harnesscard.files import StrPath
from harnesscard.findings import Finding

CardSource = Card | StrPath | Mapping[str, Any]


def document_for(source: CardSource) -> Document:
    """Return the document behind a path, a mapping or a card."""
    if isinstance(source, str | os.PathLike):
        return read_document(source)
    if not isinstance(source, Card):
        return document_of(source)
    path = path_of(source)
    # The file gives findings their lines, for as long as it still holds this card.
    if path is not None and (document := read_document(path)).data == source.to_dict():
        return document
    document = document_of(source.to_dict(), str(path) if path else None)
    document.path = path
    return document


def card_from(document: Document) -> Card:
    """Return a document's card, or raise CardError."""
    if faults := faults_of(document):
        raise CardError(locate_faults(document, faults))
    return Card(document.data, document.path)


def load(source: CardSource) -> Card:
    """Load a card.

    Args:
        source: The path of a YAML or JSON file, or a card's data as a mapping.

    Raises:
        CardError: The card cannot be read, or is not valid.
    """
    return source if isinstance(source, Card) else card_from(document_for(source))


def load_bytes(raw: bytes, name: str) -> Card:
    """Load a card that is not on disk. `name` stands for it in messages."""
    return card_from(decode_document(raw, name))


def validate(source: CardSource) -> list[Finding]:
    """Return what makes a card invalid, which is nothing for a valid one.

    Args:
        source: The path of a YAML or JSON file, a card's data as a mapping, or a card.
    """
    document = document_for(source)
    return locate_faults(document, faults_of(document))
