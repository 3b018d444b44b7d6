"""CSV and its kin. Regular pieces go through polars, and all others through the `csv` module."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice

import numpy as np
import polars as pl

from harnesscard.files import FileError
from harnesscard.results.options import ReadOptions
from harnesscard.results.tables.header import (
    SEARCHED_ROWS,
    Header,
    find_header,
    header_rank,
    is_empty,
)
from harnesscard.results.tables.roles import role_of
from harnesscard.results.tables.table import Codes, ColumnBuilder, Table
from harnesscard.text import count

_SEPARATORS = ",\t;|"
_DECLARED_SEPARATOR = re.compile(r'(?i)"?sep=([\t!#-~])"?[,;]*')
_PIECES_AHEAD = 2
_LONGEST_FIELD = 2**31 - 1


def read_delimited(pieces: Iterator[bytes], file: str, options: ReadOptions) -> Table:
    """Read a table from pieces of whole lines."""
    # A transcript in an unused column can be longer than the module's usual limit.
    csv.field_size_limit(_LONGEST_FIELD)
    first = next(pieces, b"")
    while first.count(b"\n", 0, 2**20) < SEARCHED_ROWS and (more := next(pieces, None)):
        first += more
        if len(first) > 2**20:
            break
    head = [line.decode() for line in islice(io.BytesIO(first), SEARCHED_ROWS)]
    declared = _DECLARED_SEPARATOR.fullmatch(head[0].strip("\n ")) if head else None
    lines = ["", *head[1:]] if declared else head
    separator = declared[1] if declared else _guess_separator(lines, options)
    rows, ends = _first_rows(lines, separator)
    header = find_header(rows, options, file)
    used = ends[header.row]
    body = first[sum(len(line.encode()) for line in head[:used]) :]
    costs = [str(at) for at in header.needed if role_of(header.names[at], options) == "cost"]
    return _Body(file, separator, header, used + 1, costs).read(chain([body], pieces))


def _first_rows(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """Return the rows, and how many lines have passed after each."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = [(row, reader.line_num) for row in reader]
    return [row for row, _ in rows], [end for _, end in rows]


def _guess_separator(lines: list[str], options: ReadOptions) -> str:
    def merit(separator: str) -> tuple[int, int]:
        rows, _ = _first_rows(lines, separator)
        return max(((header_rank(row, options), len(row)) for row in rows), default=(0, 0))

    return max(_SEPARATORS, key=merit)


def _ahead(
    parse: Callable[[bytes], pl.DataFrame | None], pieces: Iterator[bytes]
) -> Iterator[tuple[bytes, pl.DataFrame | None]]:
    """Yield each piece with its frame, while the next ones are parsed on other cores."""
    with ThreadPoolExecutor(_PIECES_AHEAD) as pool:
        started = ((piece, pool.submit(parse, piece)) for piece in pieces)
        queue = deque(islice(started, _PIECES_AHEAD))
        while queue:
            queue.extend(islice(started, 1))
            piece, parsing = queue.popleft()
            yield piece, parsing.result()


def _has_blank_row(frame: pl.DataFrame, first: int) -> bool:
    """Only the whole row shows whether it is blank, or just blank in the columns that are kept."""
    is_blank = pl.all().fill_null("").str.strip_chars(" \t:-") == ""
    suspects = frame[:, [first]].select(is_blank).to_series()
    return suspects.any() and any(frame.filter(suspects).select(pl.all_horizontal(is_blank))[:, 0])


class _Body:
    """The rows below the header."""

    def __init__(
        self, file: str, separator: str, header: Header, line: int, costs: list[str]
    ) -> None:
        self.file, self.separator, self.header = file, separator, header
        self.line = line
        self.width = len(header.names)
        self.named_width = max(at for at, name in enumerate(header.names) if name) + 1
        self.builder = ColumnBuilder(verbatim=costs)
        self.lines: list[Codes] = []

    def read(self, pieces: Iterator[bytes]) -> Table:
        waiting = b""
        for piece, frame in _ahead(self._regular, pieces):
            if waiting and b'"' not in piece:
                waiting += piece
            elif frame is None or waiting:
                waiting = self._add_any(waiting + piece)
            else:
                self.builder.add(frame)
                self.lines.append(np.arange(self.line, self.line + frame.height, dtype=np.uint32))
                self.line += frame.height
        if waiting:
            cause = "a quotation mark opens here and never closes; is the file cut off?"
            raise FileError(self.file, cause, self.line)
        return self.header.table(
            self.builder, np.concatenate([np.empty(0, np.uint32), *self.lines]), self.file, "line"
        )

    def _regular(self, text: bytes) -> pl.DataFrame | None:
        """Parse a piece in which each line is a full row and no quotes hide a separator."""
        try:
            frame = pl.read_csv(
                text,
                has_header=False,
                separator=self.separator,
                quote_char=None,
                schema={str(at): pl.String for at in range(self.width)},
            )
        except (pl.exceptions.PolarsError, OSError):
            return None
        # polars refuses a long row, but pads a short one and may skip an empty one. Only if it did
        # neither are the fields, with one byte after each, as long as the text.
        lengths = frame.select(pl.all().str.len_bytes().sum()).row(0)
        if sum(lengths) + frame.height * self.width != len(text):
            return None
        if b'"' in text:
            is_field = pl.all().str.contains(r'^(?: *"[^"]*"| *[^" ].*| *)$')
            if not all(frame.select(is_field.all()).row(0)):
                return None
            frame = frame.select(pl.all().str.replace(r'^ *"(.*)"$', "${1}"))
        if len(self.header.needed) < self.width and _has_blank_row(frame, self.header.needed[0]):
            return None
        return frame[:, self.header.needed]

    def _add_any(self, text: bytes) -> bytes:
        """Add a piece's rows, and return the start of a row whose quotes are still open."""
        source = text.decode().split("\n")[:-1]
        # The last line is a sentinel: only a row with open quotes can swallow it.
        fed = chain((line + "\n" for line in source), ["\n"])
        reader = csv.reader(fed, delimiter=self.separator, skipinitialspace=True)
        rows, lines, done = [], [], 0
        for row in reader:
            if reader.line_num > len(source):
                break
            if reader.line_num > done + 1:
                self._check_quotes(source[done : reader.line_num], self.line + done)
            if not is_empty(row):
                rows.append(self._fitted(row, self.line + done))
                lines.append(self.line + done)
            done = reader.line_num
        self.builder.add(self.header.frame(rows))
        self.lines.append(np.array(lines, np.uint32))
        self.line += done
        return "".join(line + "\n" for line in source[done:]).encode()

    def _check_quotes(self, lines: list[str], line: int) -> None:
        """A stray quotation mark would swallow every row up to the next one."""
        try:
            list(csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True))
        except csv.Error:
            cause = f"a quotation mark opens here and runs on for {count(len(lines), 'line')}"
            raise FileError(self.file, f"{cause}; close it or remove it", line) from None

    def _fitted(self, row: list[str], line: int) -> list[str]:
        if len(row) == self.width:
            return row
        if len(row) > self.width and any(cell.strip() for cell in row[self.width :]):
            advice = f"put quotes around a name or a number that holds `{self.separator}`"
        elif len(row) < self.named_width:
            advice = "fill it in or remove it (is the file cut off?)"
        else:
            return [*row, *[""] * (self.width - len(row))]
        cause = f"this row has {count(len(row), 'field')}, and the header has {self.named_width}"
        raise FileError(self.file, f"{cause}; {advice}", line)
