"""Find the trajectories under some paths, and read them. This needs no numpy."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json

from harnesscard import adapters
from harnesscard.adapters.source import DOCUMENT_LIMIT, RAISE_LIMIT, Source
from harnesscard.files import FileError, StrPath, UnreadableError, read_bytes
from harnesscard.text import series
from harnesscard.trajectories.record import Trajectory

_SUFFIXES = (".json", ".traj", ".eval", ".jsonl", ".ndjson")
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_PROMISING = (".traj", ".traj.json", ".eval", "trajectory.json")


class Log(NamedTuple):
    """A file or folder that may hold trajectories. One that is `expected` to must do so."""

    path: Path
    expected: bool


class QuickSource(Source):
    """A source that parses clean JSON in half the time, and leaves the rest to the usual way."""

    def at(self, path: StrPath) -> "QuickSource":
        return QuickSource(path, self.limit)

    @cached_property
    def data(self) -> Any:
        if self.path.suffix in (".json", ".traj") and not self.is_folder:
            raw = read_bytes(self.path, self.limit, RAISE_LIMIT)
            try:
                return from_json(raw, cache_strings="keys")
            except ValueError:
                pass
        return super().data


def find_logs(paths: Iterable[StrPath]) -> list[Log]:
    """List each file and run folder under the paths once, in a fixed order."""
    logs: dict[Path, Log] = {}
    visited: set[Path] = set()
    for path in map(Path, paths):
        if not path.exists():
            raise UnreadableError(path, "no such file or folder")
        for log in _search(path, visited) if path.is_dir() else [Log(path, True)]:
            logs.setdefault(_identity(log.path), log)
    # What lies beside a Harbor trial's trajectory is a part of it, or the same run once more.
    return [
        log
        for real, log in logs.items()
        if real.parent.name not in ("agent", "steps") or logs.keys().isdisjoint(real.parents[:4])
    ]


def _identity(path: Path) -> Path:
    """Give a run's folder, and each file by which it can be named, one key."""
    real = Path(os.path.realpath(path))
    if real.parts[-2:] == ("agent", "trajectory.json"):
        # Where the task has several steps, this is the log of only one.
        return real if (real.parents[1] / "steps").is_dir() else real.parents[1]
    is_part = real.name == "base_state.json" or (real.name == "events" and real.is_dir())
    return real.parent if is_part else real


def _search(folder: Path, visited: set[Path]) -> Iterator[Log]:
    real = Path(os.path.realpath(folder))
    if real in visited:
        return
    visited.add(real)
    try:
        if adapters.find(Source(folder), "trajectories"):
            yield Log(folder, True)
            return
        entries = sorted(folder.iterdir())
    except OSError:
        yield Log(folder, True)
        return
    for path in entries:
        name = path.name.lower()
        if name.startswith(".") or name in ("__macosx", "node_modules"):
            continue
        if path.is_dir():
            yield from _search(path, visited)
        elif name.endswith(_SUFFIXES) and (path.is_file() or not path.exists()):
            yield Log(path, name.endswith(_PROMISING))
        elif name.endswith(_COMPRESSED) and path.stem.lower().endswith(_SUFFIXES):
            yield Log(path, path.stem.lower().endswith(_PROMISING))


def read_log(
    log: Log, limit: int = DOCUMENT_LIMIT, part: slice | None = None
) -> Iterator[tuple[Source, Trajectory] | FileError]:
    """Yield each trajectory of a log with its parsed source, or the error of a damaged one.

    A file that is something else yields nothing. `part` picks samples of an Inspect archive.
    """
    source = QuickSource(log.path, limit)
    if log.path.suffix.lower() in _COMPRESSED and not source.is_folder:
        if log.expected:
            yield FileError(log.path, "this is compressed; unpack it first")
        return
    try:
        reader = adapters.find(source, "trajectories")
        if reader is None:
            if log.expected:
                yield FileError(log.path, _why_not(source))
            return
        for run in reader.read(source) if part is None else reader.read(source, part):
            yield run if isinstance(run, FileError) else (source, run)
    except FileError as error:
        yield error
    except OSError as error:
        yield UnreadableError(log.path, f"cannot be read ({error.strerror})")
    except RecursionError:
        yield FileError(log.path, "the JSON is nested too deeply")


def _why_not(source: Source) -> str:
    if source.is_folder:
        return "this folder cannot be read"
    if source.path.suffix == ".eval" and not source.is_zip:
        return "this is not a zip archive, as an Inspect `.eval` log is"
    tools = series(adapters.titles("trajectories"), "or")
    return f"this is not a trajectory of {tools}; any other harness can write ATIF"
