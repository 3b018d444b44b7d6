"""Group a table's rows by integer keys, and find the rows that repeat."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from harnesscard.results.messages import shown
from harnesscard.results.tables.preparing import Prepared
from harnesscard.results.tables.table import Codes
from harnesscard.text import count

Keys = NDArray[np.int64]


def combine(rows: Prepared, roles: Sequence[str]) -> tuple[Keys, int]:
    """Return a number for each row, equal where these columns all are, and a bound on them."""
    keys, bound = np.zeros(len(rows.table), np.int64), 1
    for column in map(rows.column, roles):
        if (size := len(column.values)) == 1:
            continue
        if bound * size >= 2**62:
            distinct, keys = np.unique(keys, return_inverse=True)
            bound = len(distinct)
        keys *= size
        keys += column.codes
        bound *= size
    return keys, bound


def group(rows: Prepared, roles: Sequence[str]) -> tuple[Codes, Codes]:
    """Number the distinct combinations in sorted order; return each row's, and a row of each."""
    keys, bound = combine(rows, roles)
    if bound > len(keys):
        _, examples, groups = np.unique(keys, return_index=True, return_inverse=True)
        return groups, examples
    first = np.full(bound, -1, np.int64)
    first[keys[::-1]] = np.arange(len(keys) - 1, -1, -1, dtype=np.uint32)
    present = first >= 0
    return (np.cumsum(present) - 1).astype(np.min_scalar_type(bound))[keys], first[present]


def repeats(rows: Prepared, roles: Sequence[str]) -> tuple[Codes, int] | None:
    """Return the first rows that agree in all these columns, and how many rows are repeats."""
    ordered, _ = combine(rows, roles)
    ordered.sort()
    again = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(again):
        return None
    keys, _ = combine(rows, roles)
    return np.flatnonzero(keys == keys[np.isin(keys, again).argmax()]), len(again)


def describe_repeats(rows: Prepared, roles: Sequence[str], found: tuple[Codes, int]) -> str:
    """Name duplicated rows."""
    same, total = found
    values = ", ".join(
        f"{role} {shown(text)}" for role in roles if (text := rows.column(role).text(int(same[0])))
    )
    others = f" ({count(total, 'duplicate')} in all)" if total >= len(same) else ""
    return f"duplicate rows: {rows.table.places(same)} each have {values}{others}"
