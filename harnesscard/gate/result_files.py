"""Find and read the one set of results in a submission."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from harnesscard import adapters
from harnesscard.adapters.discovery import may_hold_results
from harnesscard.adapters.source import RAISE_LIMIT
from harnesscard.audit.confinement import ConfinedSource
from harnesscard.errors import CardError, InputError
from harnesscard.files import FileError
from harnesscard.findings import Finding
from harnesscard.gate.folder import Folder, refusal
from harnesscard.results.messages import NotResultsError, listed, shown
from harnesscard.results.options import ReadOptions
from harnesscard.results.run import Reading, Run
from harnesscard.results.tagged import InvalidResultsError, looks_tagged
from harnesscard.tag import read_runs

# A `record` is a tool's own results that also hold its settings, and so can be audited.
Kind = Literal["ours", "native", "record"]
_SUBFOLDER = "results"
_OPTIONS = "give reading options to `harnesscard tag`, and submit the file that it writes"


class Submitted(NamedTuple):
    """A file or folder of results. It has no runs if it could not be read."""

    path: Path
    kind: Kind
    runs: list[Run]
    findings: list[Finding]


def find_results(folder: Folder, tasks: tuple[str, ...] | None, max_size: int) -> Submitted:
    """Return the submission's results, or the reason that there is not just one set."""
    reader = _Reader(folder, tasks, max_size)
    found = reader.read_all(folder.results)
    if len(found) != 1 and all(one.kind != "ours" for one in found):
        # A card may have been put into a Harbor job's or a SWE-bench submission's own folder.
        found = reader.read_all([folder.path]) or found
    if not found and (below := folder.path / _SUBFOLDER) in folder.results and below.is_dir():
        found = reader.read_all([*filter(may_hold_results, sorted(below.iterdir()))])
    if len(found) == 1:
        return found[0]
    if found:
        names = listed(one.path.name for one in found)
        message = f"there are several result files, {names}; keep one"
    elif folder.strays:
        return Submitted(folder.path, "ours", [], [])
    else:
        advice = "`harnesscard tag` makes a result file"
        message = "; ".join(["there is no result file or table", *reader.passed_over[:3], advice])
    return Submitted(folder.path, "ours", [], [refusal("submission-layout", message, folder.path)])


def _with_where_options_go(finding: Finding) -> Finding:
    """The readers advise options, and the gate takes none from a submitter."""
    if " --" not in finding.message.replace(RAISE_LIMIT, ""):
        return finding
    return replace(finding, message=f"{finding.message} ({_OPTIONS})")


class _Reader:
    """Reads what is meant as results, and notes why a table was not."""

    def __init__(self, folder: Folder, tasks: tuple[str, ...] | None, max_size: int) -> None:
        self._folder, self._tasks, self._max_size = folder, tasks, max_size
        self._options = ReadOptions(
            confine=folder.path, max_size=max_size, needs_harness=False, repeats_fatal=False
        )
        self.passed_over: list[str] = []

    def read_all(self, paths: list[Path]) -> list[Submitted]:
        strays = self._folder.strays
        safe = (path for path in paths if not any(stray.is_relative_to(path) for stray in strays))
        return [
            one._replace(findings=[*map(_with_where_options_go, one.findings)])
            for one in map(self._read, safe)
            if one is not None
        ]

    def _read(self, path: Path) -> Submitted | None:
        """Return None for a file that is not meant as results, such as a leaderboard's own form."""
        kind: Kind = "ours"
        try:
            kind = self._kind(path)
            if kind == "ours" and path.is_dir():
                return None
            return Submitted(path, kind, *self._runs(path, kind))
        except NotResultsError as error:
            if path.suffix != ".json":
                self.passed_over.append(f"in {shown(path.name)}, {error.cause.split('; ')[0]}")
            return None
        except InvalidResultsError as error:
            return Submitted(path, kind, [error.run] if error.run else [], list(error.findings))
        except CardError as error:
            return Submitted(path, kind, self._without_cards(path), list(error.findings))
        except InputError as error:
            finding = refusal("unreadable-results", str(error), path)
            if isinstance(error, FileError):
                finding = replace(finding, message=error.cause, file=error.path, line=error.line)
            return Submitted(path, kind, self._without_cards(path), [finding])

    def _without_cards(self, path: Path) -> list[Run]:
        """A fault in the card that a table names must hide none in its rows."""
        options = replace(self._options, columns={"card": "", "fingerprint": ""})
        with suppress(InputError):
            if self._kind(path) == "ours":
                return read_runs(path, options).runs
        return []

    def _kind(self, path: Path) -> Kind:
        source = ConfinedSource(path, self._max_size, self._folder.path)
        if looks_tagged(path) or adapters.find(source, "results") is None:
            return "ours"
        return "native" if adapters.find(source, "draft") is None else "record"

    def _runs(self, path: Path, kind: Kind) -> Reading:
        options = self._options
        if kind == "ours":
            # A table may name its card by fingerprint alone.
            cards = None if looks_tagged(path) else self._folder.path
            return read_runs(path, replace(options, cards=cards))
        if self._folder.strays:
            # A tool's reader also opens the files beside the one that it is given.
            return Reading([], [])
        try:
            # Some tools list only the solved tasks.
            runs, findings = read_runs(path, replace(options, tasks=self._tasks))
        except FileError:
            # Tasks that the list lacks are one reason, and must hide no other.
            with suppress(FileError):
                return read_runs(path, options)
            raise
        return Reading(runs, [finding for finding in findings if finding.rule != "missing-tasks"])
