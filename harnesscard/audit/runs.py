"""Read each run with the settings that it records, and count what cannot be read."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from harnesscard.adapters.drafting import Draft, read_drafts
from harnesscard.adapters.harbor.trajectories import read_result
from harnesscard.adapters.inspect.log import is_log, open_log
from harnesscard.adapters.source import Source
from harnesscard.audit.claims import Claims
from harnesscard.audit.confinement import ConfinedSource
from harnesscard.audit.identity import NAME
from harnesscard.audit.names import letters
from harnesscard.files import FileError
from harnesscard.results.cards import is_inside
from harnesscard.tracing.logs import Log, read_log
from harnesscard.trajectories.record import Trajectory

_MOST_REMEMBERED = 256
_MAIN = "trajectory.json"


class Recorded(NamedTuple):
    """A run and its settings. `trouble` is why recorded settings could not be read."""

    run: Trajectory
    draft: Draft | None
    has_log: bool = True
    trouble: FileError | None = None


class RunReader:
    """Reads the runs that a card is audited against."""

    def __init__(self, claims: Claims, limit: int, confine: Path | None) -> None:
        self._limit, self._confine = limit, confine
        self._name, self._version = letters(claims.get(NAME)), claims.get("/harness/version")
        self._drafts: dict[tuple[str, str], Draft | None] = {}

    def read_all(
        self, logs: list[Log], on_read: Callable[[int, int], None] | None
    ) -> Iterator[Recorded | FileError]:
        """Yield each run, or the error of a damaged one. A sub-agent's file is not a run."""
        linked: set[Path] = set()
        # A file under another agent's name waits, as one that comes later may link to it.
        waiting: list[Log] = []
        for done, log in enumerate(sorted(logs, key=lambda log: log.path.name != _MAIN), 1):
            for item in () if log.path in linked else self._read(log):
                if isinstance(item, Recorded):
                    parts = {log.path.parent / Path(name).name for name in item.run.linked}
                    linked |= parts - {log.path}
                    if self._may_be_a_sub_agent(item.run):
                        waiting.append(log)
                        continue
                yield item
            if on_read:
                on_read(done, len(logs))
        for log in waiting:
            if log.path not in linked:
                yield from self._read(log)

    def _may_be_a_sub_agent(self, run: Trajectory) -> bool:
        return run.format == "atif" and run.settings is None and letters(run.harness) != self._name

    def _read(self, log: Log) -> Iterator[Recorded | FileError]:
        errors, is_read = [], False
        for item in read_log(log, self._limit):
            if isinstance(item, FileError):
                errors.append(item)
            else:
                is_read = True
                yield self._with_settings(*item)
        if not is_read and (errors or log.path.name == "result.json"):
            source = Source(log.path, self._limit)
            try:
                bare = _without_log(source)
            except FileError as error:
                bare, errors = None, errors or [error]
            if bare is not None:
                yield self._with_settings(source, bare)._replace(has_log=False)
                return
        yield from errors

    def _with_settings(self, source: Source, run: Trajectory) -> Recorded:
        if run.settings is None:
            return Recorded(run, None)
        key = run.format, run.settings_key or ""
        if key in self._drafts:
            return Recorded(run, self._drafts[key])
        try:
            draft = self._draft(self._settings_of(source, run, run.settings), run)
        except FileError as error:
            return Recorded(run, None, trouble=error)
        if run.settings_key:
            if len(self._drafts) >= _MOST_REMEMBERED:
                self._drafts.clear()
            self._drafts[key] = draft
        return Recorded(run, draft)

    def _settings_of(self, source: Source, run: Trajectory, path: Path) -> Source:
        if self._confine is None:
            return source if path == source.path else source.at(path)
        if run.format == "atif" and not is_inside(path.absolute().parents[1], self._confine):
            raise FileError(path, "the job that this trial belongs to is outside the folder")
        return ConfinedSource(path, self._limit, self._confine)

    def _draft(self, source: Source, run: Trajectory) -> Draft | None:
        drafts = read_drafts(source)
        if len(drafts) != 1:
            return None
        draft = drafts[0]
        if run.format == "openhands" and self._name == letters(run.harness) and self._version:
            # What is stated must not rest on the card's own word, so that gives only defaults.
            assumed = read_drafts(source, self._version)[0].values
            defaults = {at: value for at, value in assumed.items() if value.basis == "default"}
            draft = replace(draft, values=defaults | draft.values)
        # This raises if a recorded value is one that no card can hold.
        _ = drafts[0].card
        return draft


def _without_log(source: Source) -> Trajectory | None:
    """Read a run that left its settings and no trajectory."""
    if source.is_folder:
        return None
    if not is_log(source):
        return read_result(source)
    with open_log(source) as log:
        if log.sample_keys():
            return None
    return Trajectory(str(source), "inspect", "inspect", frozenset(), settings=source.path)
