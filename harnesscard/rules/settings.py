"""Lint's settings, from `[tool.harnesscard]` in the nearest pyproject.toml."""

import os
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from harnesscard.card.configs import parse_config
from harnesscard.card.problems import quoted
from harnesscard.errors import InputError
from harnesscard.files import MIB, FileError, StrPath, read_text
from harnesscard.rules.selection import select_rules
from harnesscard.text import series

_KEYS = ("select", "ignore", "strict", "exclude")


class Settings(NamedTuple):
    """What one pyproject.toml asks for. Patterns in `exclude` are relative to `folder`."""

    select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    strict: bool = False
    exclude: tuple[str, ...] = ()
    folder: Path = Path()

    def excludes(self, path: Path) -> bool:
        """Tell whether a search for cards should pass over a file."""
        if not self.exclude:
            return False
        relative = Path(os.path.relpath(path.parent.resolve() / path.name, self.folder))
        places = [place.as_posix() for place in (relative, *relative.parents)]
        patterns = (pattern.removeprefix("./").rstrip("/") for pattern in self.exclude)
        return any(fnmatchcase(place, pattern) for pattern in patterns for place in places)


class SettingsFinder:
    """Finds each card's settings, looking at each folder once."""

    def __init__(self) -> None:
        self._by_folder: dict[str, Settings] = {}

    def for_card(self, path: StrPath) -> Settings:
        """Return the nearest settings at or above a card, within its repository."""
        if (folder := os.path.dirname(path)) not in self._by_folder:  # noqa: PTH120 (quicker)
            self._by_folder[folder] = _nearest(Path(os.path.realpath(folder)))
        return self._by_folder[folder]


def _nearest(folder: Path) -> Settings:
    for above in (folder, *folder.parents):
        file = above / "pyproject.toml"
        if os.path.isfile(file) and "harnesscard" in (text := read_text(file, 2 * MIB)):  # noqa: PTH113
            tools = parse_config(text, file).get("tool")
            if isinstance(tools, dict) and "harnesscard" in tools:
                return _settings(tools["harnesscard"], file)
        if os.path.exists(above / ".git"):  # noqa: PTH110
            break
    return Settings()


def _settings(table: Any, file: Path) -> Settings:
    def refuse(cause: str) -> FileError:
        return FileError(os.path.relpath(file), f"[tool.harnesscard]: {cause}")

    if not isinstance(table, dict):
        raise refuse("this must be a table")
    for key, value in table.items():
        if key not in _KEYS:
            raise refuse(f"{quoted(key)} is not a setting; they are {series(_KEYS)}")
        if key == "strict" and not isinstance(value, bool):
            raise refuse("`strict` must be true or false")
        is_texts = isinstance(value, list) and all(isinstance(item, str) for item in value)
        if key != "strict" and not is_texts:
            raise refuse(f"`{key}` must be a list of strings")
    try:
        select_rules(table.get("select"), table.get("ignore", ()))
    except InputError as error:
        raise refuse(str(error)) from None
    given: Any = {key: value if key == "strict" else tuple(value) for key, value in table.items()}
    return Settings(**given, folder=file.parent)
