"""What the tools' `draft` modules share: the record that they return, and the means to fill it.

Such a module has `detect(source)` and `read(source, *overlays, version=None)`, which returns one
draft for each harness that the source describes.
"""

from harnesscard.adapters import find
from harnesscard.adapters.drafting.record import Draft, IncompleteError
from harnesscard.adapters.source import Source

__all__ = ["Draft", "read_drafts"]


def read_drafts(source: Source, version: str | None = None) -> list[Draft]:
    """Draft each harness of a run's record. There is none where it records no settings."""
    module = find(source, "draft")
    try:
        drafts: list[Draft] = module.read(source, version=version) if module else []
    except IncompleteError:
        return []
    if drafts and drafts[0].skipped:
        raise drafts[0].skipped[0]
    return drafts
