"""Read files within a limit, decode them as people save them, and write them whole."""

import codecs
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from harnesscard.errors import InputError

StrPath = str | os.PathLike[str]

MIB = 2**20

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class FileError(InputError):
    """A file that cannot be used, with the cause apart from the file's name."""

    def __init__(self, path: StrPath, cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = os.fspath(path), cause, line

    def __str__(self) -> str:
        return f"{self.path}{f':{self.line}' if self.line else ''}: {self.cause}"


class UnreadableError(FileError):
    """A file that is missing, a folder, or not ours to read."""


class TooLargeError(FileError):
    """A file past a limit."""

    @classmethod
    def of(cls, path: StrPath, limit: int, advice: str = "") -> "TooLargeError":
        """Return the refusal that names a limit in bytes."""
        cause = f"larger than the limit of {describe_size(limit)}"
        return cls(path, f"{cause}; {advice}" if advice else cause)


class Encoding(NamedTuple):
    """How a text file is stored."""

    name: str = "utf-8"
    mark: bytes = b""

    def encode(self, text: str) -> bytes:
        """Return text as a file of this encoding holds it."""
        return self.mark + text.encode(self.name)


def describe_size(size: int) -> str:
    """Return a limit as `2 MiB` or `1 GiB`."""
    return f"{size / 2**30:g} GiB" if size >= 2**30 else f"{size / MIB:g} MiB"


def read_bytes(path: StrPath, limit: int, advice: str = "") -> bytes:
    """Read a file of at most `limit` bytes. `advice` follows the refusal of a larger one."""
    try:
        with open(path, "rb") as stream:  # noqa: PTH123 (a Path is slow to make)
            status = os.fstat(stream.fileno())
            if status.st_size <= limit:
                # A pipe has no size, and a read of `limit` bytes would reserve all of them.
                size = status.st_size if stat.S_ISREG(status.st_mode) else limit
                raw = stream.read(size + 1)
                if len(raw) <= limit:
                    return raw
    except FileNotFoundError:
        raise UnreadableError(path, "no such file") from None
    except IsADirectoryError:
        raise UnreadableError(path, "this is a folder, not a file") from None
    except OSError as error:
        raise UnreadableError(path, f"cannot be read ({error.strerror})") from None
    except ValueError:
        raise UnreadableError(path, "this is not a file name") from None
    raise TooLargeError.of(path, limit, advice)


def detect_encoding(raw: bytes) -> Encoding:
    """Tell UTF-8, UTF-16 and UTF-32 apart, by their mark or by their first character's zeros."""
    for mark, name in _MARKS:
        if raw.startswith(mark):
            return Encoding(name, mark)
    if b"\0" not in raw[:4]:
        return Encoding()
    unmarked = {
        (True, True, True, False): "utf-32-be",
        (False, True, True, True): "utf-32-le",
        (True, False, True, False): "utf-16-be",
        (False, True, False, True): "utf-16-le",
    }
    zeros: tuple[bool, ...] = tuple(byte == 0 for byte in raw[:4])
    return Encoding(next((name for shape, name in unmarked.items() if shape == zeros), "utf-8"))


def decode(raw: bytes, path: StrPath) -> str:
    """Decode Unicode text, without its mark. Line ends stay as they are."""
    encoding = detect_encoding(raw)
    body = raw[len(encoding.mark) :]
    try:
        text = body.decode(encoding.name)
    except UnicodeDecodeError as error:
        if encoding.name == "utf-8" and b"\0" in body:
            raise FileError(path, "this is a binary file, not text") from None
        # A legacy code page cannot be told from its bytes, and a wrong guess changes names.
        line = body[: error.start].decode(encoding.name).count("\n") + 1
        cause = f"byte 0x{body[error.start]:02X} is not {encoding.name.upper()}"
        raise FileError(path, f"{cause}; save the file as UTF-8", line) from None
    if "\0" in text:
        raise FileError(path, "this is a binary file, not text")
    return text


def read_text(path: StrPath, limit: int, advice: str = "") -> str:
    """Read a Unicode text file of at most `limit` bytes."""
    return decode(read_bytes(path, limit, advice), path)


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Open a stream that becomes the file at `path` only if all of it is written."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            # A device or a pipe cannot be replaced.
            with target.open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(target))
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.tmp")
        try:
            with scratch.open("xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                scratch.chmod(stat.S_IMODE(target.stat().st_mode))
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FileError(path, f"cannot be written ({error.strerror or error})") from None


def write_whole(path: StrPath, content: str | bytes) -> None:
    """Write a file whole or not at all. Text is written as UTF-8."""
    with replacing(path) as stream:
        stream.write(content.encode(errors="replace") if isinstance(content, str) else content)
