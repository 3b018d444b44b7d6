"""Readers of other tools' files: one folder a tool, and one module for each thing that it offers.

Each module has `detect(source)`, which only looks, and `read(source, ...)`, which returns our
records. No adapter imports the tool that it reads.
"""

from collections.abc import Iterator
from importlib import import_module
from types import ModuleType
from typing import Literal, NamedTuple

from harnesscard.adapters.source import Source

Offer = Literal["draft", "results", "trajectories"]


class Tool(NamedTuple):
    """An outside tool, and the modules in its folder."""

    title: str
    folder: str
    offers: tuple[Offer, ...]


TOOLS = (
    Tool("mini-swe-agent", "mini_swe_agent", ("draft", "trajectories")),
    Tool("SWE-agent", "swe_agent", ("draft", "trajectories")),
    Tool("Harbor", "harbor", ("draft", "results", "trajectories")),
    Tool("OpenHands SDK", "openhands", ("draft", "trajectories")),
    Tool("Inspect", "inspect", ("draft", "results", "trajectories")),
    Tool("SWE-bench", "swebench", ("results",)),
    Tool("Every Eval Ever", "every_eval_ever", ("results",)),
)


def offering(offer: Offer) -> Iterator[tuple[Tool, ModuleType]]:
    """Yield each tool that has an offer, with the module behind it."""
    for tool in TOOLS:
        if offer in tool.offers:
            yield tool, import_module(f"{__name__}.{tool.folder}.{offer}")


def find(source: Source, offer: Offer) -> ModuleType | None:
    """Return the module that recognises a source, if one does."""
    return next((module for _, module in offering(offer) if module.detect(source)), None)


def titles(offer: Offer) -> list[str]:
    """Name the tools that have an offer, for messages."""
    return [tool.title for tool in TOOLS if offer in tool.offers]
