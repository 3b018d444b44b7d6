"""Tell which harness and model ran a trajectory, from the settings that the run records."""

from dataclasses import dataclass, field
from functools import lru_cache

from harnesscard.adapters.drafting import Draft, read_drafts
from harnesscard.adapters.source import Source
from harnesscard.card.model import Card
from harnesscard.files import FileError
from harnesscard.redaction import redact
from harnesscard.text import printable, shorten
from harnesscard.trajectories.record import Trajectory

_MOST_REMEMBERED = 256


@lru_cache(_MOST_REMEMBERED)
def safe(name: str | None) -> str | None:
    """Make a name from a log fit for any output."""
    return name and shorten(printable(redact(name)), 200)


@dataclass(frozen=True)
class Setup:
    """A harness and a model. Runs with equal setups form a group.

    Attributes:
        fingerprint: That of the card drafted from the run, or None where it records no settings.
        unread: The settings that the draft did not understand, as keys and digests.
        trouble: Why recorded settings gave no card.
    """

    harness: str
    version: str | None
    fingerprint: str | None
    model: str | None
    settings: tuple[tuple[str, str | int | float | bool], ...] = ()
    unread: frozenset[tuple[str, str]] = field(default=frozenset(), compare=False)
    trouble: str | None = field(default=None, compare=False)


class Setups:
    """Drafts a card once for each distinct setting, and not once a run."""

    def __init__(self) -> None:
        self._by_key: dict[tuple[str, str], Setup] = {}
        self._cards: dict[str, Card] = {}

    def of(self, run: Trajectory, source: Source) -> Setup:
        """Return the setup of a run that was read from a source."""
        if run.settings_key is None or run.settings is None:
            return self._draft(run, source)
        if len(self._by_key) > _MOST_REMEMBERED:
            self._by_key.clear()
        key = run.format, run.settings_key
        if key not in self._by_key:
            self._by_key[key] = self._draft(run, source)
        return self._by_key[key]

    def _draft(self, run: Trajectory, source: Source) -> Setup:
        named = safe(run.harness) or run.format, safe(run.version)
        if run.settings is None:
            return Setup(*named, None, safe(run.model))
        try:
            drafts = read_drafts(source if run.settings == source.path else source.at(run.settings))
            if len(drafts) != 1:
                return Setup(*named, None, safe(run.model))
            draft, card = drafts[0], self._card(drafts[0])
        except FileError as error:
            return Setup(*named, None, safe(run.model), trouble=redact(error.cause))
        return Setup(
            card.get("/harness/name"),
            named[1],
            card.fingerprint,
            safe(run.model or draft.model),
            tuple(sorted(draft.model_settings.items())),
            frozenset((setting.key, setting.digest) for setting in draft.unread),
        )

    def _card(self, draft: Draft) -> Card:
        claims = repr([(pointer, value.value) for pointer, value in draft.values.items()])
        if claims not in self._cards:
            self._cards[claims] = draft.card
        return self._cards[claims]
