"""Read the JSON members of a zip archive, within the size limit of its source."""

import io
import struct
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from harnesscard.adapters.source import RAISE_LIMIT, Source
from harnesscard.card.configs import parse_json
from harnesscard.files import FileError, TooLargeError, UnreadableError, decode, describe_size

_ZIP_ZSTANDARD = 93
_ENCRYPTED = 0x1
_LOCAL_HEADER = struct.Struct("<4s22xHH")


def _unpack_zstd(packed: bytes, most: int) -> bytes:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    # A large member spans several frames. ZstdFile reads them all; zipfile stops after the first.
    try:
        with zstd.ZstdFile(io.BytesIO(packed)) as stream:
            return stream.read(most)
    except (zstd.ZstdError, EOFError) as error:
        raise ValueError(error) from None


def _unpack(method: int, packed: bytes, most: int) -> bytes:
    if method == zipfile.ZIP_STORED:
        return packed
    if method == _ZIP_ZSTANDARD:
        return _unpack_zstd(packed, most)
    return zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed, most)


class Archive:
    """An open zip file. Where a name is repeated, the last member of that name counts."""

    def __init__(self, source: Source, stream: BinaryIO) -> None:
        self._source, self._stream = source, stream
        try:
            members = zipfile.ZipFile(stream).infolist()
        except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError, struct.error):
            cause = (
                "the archive's index is missing or damaged: it is cut off or still being written"
            )
            raise FileError(source.path, cause) from None
        self._members = {member.filename: member for member in members if not member.is_dir()}

    def __contains__(self, name: str) -> bool:
        return name in self._members

    def names(self, prefix: str = "") -> list[str]:
        """List the members whose names start with a prefix, each once, in the order written."""
        return [name for name in self._members if name.startswith(prefix)]

    def size(self, name: str) -> int:
        """Return the unpacked size that a member states."""
        return self._members[name].file_size

    def json(self, name: str) -> Any:
        """Parse one member."""
        try:
            return parse_json(decode(self._read(self._members[name]), name), name)
        except FileError as error:
            raise type(error)(self._source.path, f"member {name}: {error.cause}") from None

    def _read(self, member: zipfile.ZipInfo) -> bytes:
        name, limit = member.filename, self._source.limit
        if member.file_size > limit:
            cause = f"unpacks to more than the limit of {describe_size(limit)}; {RAISE_LIMIT}"
            raise TooLargeError(name, cause)
        if member.flag_bits & _ENCRYPTED:
            raise FileError(name, "it is encrypted")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, _ZIP_ZSTANDARD):
            raise FileError(name, f"zip method {member.compress_type} is not deflate or zstd")
        try:
            # One byte past the stated size shows a lie, without unpacking the rest.
            raw = _unpack(member.compress_type, self._packed(member), member.file_size + 1)
        except (ValueError, OSError, OverflowError, struct.error, zlib.error):
            raise FileError(name, "its packed data is damaged") from None
        if len(raw) > member.file_size:
            cause = f"unpacks to more than the {member.file_size:,} bytes that the archive states"
            raise FileError(name, f"{cause}, so the limit of {describe_size(limit)} cannot hold")
        if len(raw) < member.file_size or zlib.crc32(raw) != member.CRC:
            raise FileError(name, "its data does not match its checksum")
        return raw

    def _packed(self, member: zipfile.ZipInfo) -> bytes:
        end = self._stream.seek(0, io.SEEK_END)
        self._stream.seek(member.header_offset)
        mark, name_size, extra_size = _LOCAL_HEADER.unpack(self._stream.read(_LOCAL_HEADER.size))
        start = self._stream.seek(name_size + extra_size, io.SEEK_CUR)
        # Packing never doubles the data, so a larger claim is not worth the memory.
        most = min(end - start, 2 * member.file_size + 1024)
        if mark != b"PK\x03\x04":
            raise ValueError("no member starts here")
        return self._stream.read(min(member.compress_size, most))


@contextmanager
def open_archive(source: Source) -> Iterator[Archive]:
    """Open a source that is a zip file."""
    try:
        stream = source.path.open("rb")
    except OSError as error:
        raise UnreadableError(source.path, f"cannot be read ({error.strerror})") from None
    with stream:
        yield Archive(source, stream)
