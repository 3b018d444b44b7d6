"""A file or folder that adapters look at, read and parsed at most once."""

from functools import cached_property
from pathlib import Path
from typing import Any

from harnesscard.card.configs import parse_config, parse_json
from harnesscard.files import MIB, StrPath, UnreadableError, decode, read_bytes

__all__ = ["DOCUMENT_LIMIT", "RAISE_LIMIT", "Source", "parse_json"]

DOCUMENT_LIMIT = 1024 * MIB
RAISE_LIMIT = "--max-size raises it"


class Source:
    """A path, with the limit on one document or archive member under it."""

    def __init__(self, path: StrPath, limit: int = DOCUMENT_LIMIT) -> None:
        self.path = Path(path)
        self.limit = limit

    def __str__(self) -> str:
        return str(self.path)

    def at(self, path: StrPath) -> "Source":
        """Return another path, under the same limit."""
        return Source(path, self.limit)

    @cached_property
    def is_folder(self) -> bool:
        """Whether this is a folder."""
        return self.path.is_dir()

    @cached_property
    def is_zip(self) -> bool:
        """Whether this starts as a zip archive does."""
        if self.is_folder:
            return False
        try:
            with self.path.open("rb") as stream:
                return stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
        except OSError as error:
            missing = isinstance(error, FileNotFoundError)
            cause = "no such file" if missing else f"cannot be read ({error.strerror})"
            raise UnreadableError(self.path, cause) from None

    @cached_property
    def text(self) -> str:
        """The file's text."""
        return decode(read_bytes(self.path, self.limit, RAISE_LIMIT), self.path)

    @cached_property
    def data(self) -> Any:
        """The file's one JSON, YAML or TOML document.

        It is None for a folder, an archive, JSON Lines and other text. A damaged document raises.
        """
        suffix = self.path.suffix.lower()
        if self.is_folder or self.is_zip or suffix in (".jsonl", ".ndjson"):
            return None
        if suffix in (".yaml", ".yml", ".toml"):
            return parse_config(self.text, self.path)
        if suffix in (".json", ".traj") or self.text.lstrip()[:1] in ("{", "["):
            return parse_json(self.text, self.path)
        return None

    def has_keys(self, *keys: str) -> bool:
        """Tell whether the document is an object with all these keys."""
        return isinstance(self.data, dict) and all(key in self.data for key in keys)
