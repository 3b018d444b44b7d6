"""Keep an audit of a stranger's files inside one folder."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from harnesscard.adapters.harbor.trajectories import trial_of
from harnesscard.adapters.source import Source
from harnesscard.files import FileError, StrPath
from harnesscard.results.cards import is_inside

_OUTSIDE = "this leads outside the folder"


class ConfinedSource(Source):
    """A source whose references to other files stay in a folder."""

    def __init__(self, path: StrPath, limit: int, folder: Path) -> None:
        super().__init__(path, limit)
        self.folder = folder
        if not is_inside(self.path, folder):
            raise FileError(path, _OUTSIDE)

    def at(self, path: StrPath) -> "ConfinedSource":
        if not is_inside(Path(path), self.folder):
            # The error names the file that refers, and tells nothing of what is out there.
            raise FileError(self.path, "this refers to a file outside the folder")
        return ConfinedSource(path, self.limit, self.folder)


def escapes(paths: Iterable[Path], folder: Path) -> Iterator[FileError]:
    """Find the paths that lie outside a folder, and all in it that is not a file of its own."""
    yield from (FileError(path, _OUTSIDE) for path in paths if not is_inside(path, folder))
    for above, folders, files in os.walk(folder):
        folders.sort()
        for path in (Path(above, name) for name in (*folders, *sorted(files))):
            if path.is_symlink() and not is_inside(path, folder):
                yield FileError(path, _OUTSIDE)
            elif path.exists() and not (path.is_file() or path.is_dir()):
                yield FileError(path, "this is a pipe or a device, not a file")


def reaches_out(log: Path, folder: Path) -> bool:
    """Tell whether a reader would look above the folder for the rest of this log's run."""
    whole = log.absolute()
    if trial := trial_of(whole) or trial_of(whole / "agent" / "trajectory.json"):
        return not is_inside(trial, folder)
    return whole.name == "events" and not is_inside(whole.parent, folder)
