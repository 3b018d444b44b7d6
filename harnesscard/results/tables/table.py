"""A table of text. A column holds each distinct text once, so that it is parsed only once."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from harnesscard.files import FileError
from harnesscard.findings import Finding
from harnesscard.results.messages import warning
from harnesscard.results.names import tidy
from harnesscard.text import series

Codes = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


class Column(NamedTuple):
    """Distinct texts, sorted and without outer spaces, and each row's index into them."""

    values: pl.Series
    codes: Codes

    def text(self, row: int) -> str:
        """Return one row's text."""
        return str(self.values[int(self.codes[row])])

    def rows_where(self, verdicts: Sequence[bool] | pl.Series | Mask) -> Mask:
        """Spread a verdict on each distinct text over the rows."""
        known = np.asarray(verdicts, dtype=np.bool_)
        return known[self.codes] if known.any() else np.zeros(len(self.codes), np.bool_)

    def blank(self) -> Mask:
        """Return the rows that have no text."""
        return self.rows_where(self.values == "")

    def take(self, rows: Mask | Codes) -> "Column":
        """Return some rows, without the texts that only the others had."""
        codes = self.codes[rows]
        used = np.zeros(len(self.values), np.bool_)
        used[codes] = True
        return Column(self.values.filter(used), (np.cumsum(used) - 1).astype(codes.dtype)[codes])

    def renamed(self, texts: pl.Series) -> "Column":
        """Return the column with a new text for each old one. Texts that become equal merge."""
        values = texts.unique().sort()
        moved = values.search_sorted(texts).to_numpy().astype(np.min_scalar_type(len(values)))
        return Column(values, moved[self.codes])


class ColumnBuilder:
    """Collects columns piece by piece, keeping only a code for each cell."""

    def __init__(self) -> None:
        self._types: dict[str, pl.Categorical] = {}
        self._pieces: dict[str, list[pl.Series]] = {}
        self.height = 0

    def add(self, piece: pl.DataFrame) -> None:
        """Append rows of text. A column that only some pieces have is blank in the others."""
        for name in piece.columns:
            if name not in self._types:
                self._types[name] = pl.Categorical(pl.Categories.random())
                blank = pl.repeat("", self.height, dtype=self._types[name], eager=True)
                self._pieces[name] = [blank]
        absent = (pl.lit("").alias(name) for name in self._types if name not in piece.columns)
        coded = piece.with_columns(absent).select(
            pl.col(name).fill_null("").cast(kind) for name, kind in self._types.items()
        )
        for column in coded:
            self._pieces[column.name].append(column)
        self.height += piece.height

    def names(self) -> list[str]:
        """Return the columns so far."""
        return list(self._types)

    def finish(self, name: str) -> Column:
        """Return a column, and free its pieces."""
        if name not in self._pieces:
            return column_of([])
        whole = pl.concat(self._pieces.pop(name), rechunk=False)
        distinct = whole.unique()
        numbers = distinct.to_physical().to_numpy()
        tidied = Column(distinct, np.arange(len(distinct))).renamed(_tidy(distinct.cast(pl.String)))
        moved = np.zeros(int(numbers.max(initial=0)) + 1, tidied.codes.dtype)
        moved[numbers] = tidied.codes
        return Column(tidied.values, moved[whole.to_physical().to_numpy()])


def _tidy(texts: pl.Series) -> pl.Series:
    unusual = texts.str.contains(r"^ | $|[^ -~]").arg_true()
    if unusual.is_empty():
        return texts
    return texts.scatter(unusual, [tidy(text) for text in texts.gather(unusual)])


def column_of(texts: Iterable[str] | pl.Series) -> Column:
    """Return a column of these texts."""
    builder = ColumnBuilder()
    builder.add(
        pl.Series("", texts if isinstance(texts, pl.Series) else list(texts), pl.String).to_frame(
            "text"
        )
    )
    return builder.finish("text")


@dataclass(frozen=True)
class Table:
    """Named columns of text.

    Attributes:
        file: The name that messages use.
        header: Every column's name. `columns` may lack those that nothing will ask for.
        lines: Each row's line in the file, or its number where the file has no lines.
        unit: What `lines` counts: `line` or `row`.
        findings: What has been noticed so far. Tables derived from this one share the list.
    """

    file: str
    header: Sequence[str]
    columns: Mapping[str, Column]
    lines: Codes
    unit: str = "line"
    findings: list[Finding] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Mask) -> "Table":
        """Return some of the rows."""
        if rows.all():
            return self
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[rows])

    def places(self, rows: Mask | Codes) -> str:
        """Return `line 3`, or `lines 3, 4 and 9 more`."""
        lines = np.unique(self.lines[rows])
        named = [str(line) for line in lines[:5]]
        if len(lines) > 5:
            named.append(f"{len(lines) - 5:,} more")
        return f"{self.unit}{'s' if len(lines) > 1 else ''} {series(named)}"

    def error(self, row: int, cause: str) -> FileError:
        """Return the error for a row."""
        if self.unit == "line":
            return FileError(self.file, cause, int(self.lines[row]))
        return FileError(self.file, f"row {self.lines[row]}: {cause}")

    def warn(self, rule: str, message: str) -> None:
        """Note something about how the table was read."""
        self.findings.append(warning(rule, message, self.file))
