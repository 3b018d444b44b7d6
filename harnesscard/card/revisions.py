"""Read a card from a file or from a git revision, as in `v1.0:card.yaml`."""

import os
import re
import subprocess
from pathlib import Path

from harnesscard.card.document import MAX_SIZE
from harnesscard.card.loading import load, load_bytes
from harnesscard.card.model import Card
from harnesscard.files import FileError, TooLargeError, describe_size

# A revision may hold colons between braces, as in `main@{2026-01-05 09:00}`.
_REVISION_AND_PATH = re.compile(r"(:[0-3](?=:)|(?:[^:{\n\r]|\{[^}\n\r]*\})*):([^\n\r]+)")
_FOUND = re.compile(rb"([0-9a-f]{40,}) (blob|tree|commit|tag) ([0-9]+)\n")


def load_file_or_revision(argument: str) -> Card:
    """Load the file of this name if there is one, and otherwise `REVISION:PATH`."""
    parts = _REVISION_AND_PATH.fullmatch(argument)
    if parts is None or os.path.lexists(argument) or Path(argument).drive:
        return load(argument)
    revision, path = parts.groups()
    if path.startswith("//"):
        raise FileError(argument, "harnesscard fetches nothing; download the card first")
    return load_bytes(_read(argument, revision, path), argument)


def _read(argument: str, revision: str, path: str) -> bytes:
    # To git, a bare path starts at the top of the repository and `./` starts here.
    from_here = "./" + os.path.relpath(path).replace(os.sep, "/")
    found = None if Path(path).is_absolute() else _find(argument, f"{revision}:{path}")
    found = found or _find(argument, f"{revision}:{from_here}")
    if found is None:
        if not revision or revision.startswith(":"):
            raise FileError(argument, f"git's index has no file {path}")
        if _find(argument, revision) is None:
            raise FileError(argument, f"no such file, and git knows no revision {revision}")
        raise FileError(argument, f"the revision {revision} has no file {path}")
    name, kind, size = found.groups()
    if kind != b"blob":
        raise FileError(argument, "this is a folder, not a file")
    if int(size) > MAX_SIZE:
        raise TooLargeError(argument, f"larger than the limit of {describe_size(MAX_SIZE)}")
    return _cat_file(argument, ["blob", name.decode()])


def _find(argument: str, name: str) -> re.Match[bytes] | None:
    # On standard input, a name can never be taken for an option.
    question = os.fsencode(name) + b"\n"
    return _FOUND.fullmatch(_cat_file(argument, ["--batch-check", "--follow-symlinks"], question))


def _cat_file(argument: str, options: list[str], question: bytes = b"") -> bytes:
    # A partial clone would otherwise fetch what it lacks.
    offline = {**os.environ, "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    try:
        done = subprocess.run(
            ["git", "cat-file", *options], input=question, capture_output=True, env=offline
        )
    except FileNotFoundError:
        raise FileError(argument, "no such file, and git is not installed") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise FileError(argument, f"no such file, and git says: {said.removeprefix('fatal: ')}")
    return done.stdout
