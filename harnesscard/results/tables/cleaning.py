"""Set aside the rows that are not results: empty ones, repeated headers and totals."""

from collections.abc import Mapping, Sequence

import numpy as np

from harnesscard.results.messages import listed
from harnesscard.results.tables.table import Column, Mask, Table

SUMMARY = (
    r"(?i)^(grand |sub-?|row |column )?(totals?|sum|average|avg|mean|median|overall|all"
    r"|std|stdev|std dev|variance|hv|mv|summe|gesamt|mittelwert|moyenne|promedio)"
    r"( score| \(.*\)| (across|over|of) .*)?\W*$"
)
_RULE = r"^(:?-{3,}:?)?$"


def _matching(column: Column, pattern: str) -> Mask:
    return column.rows_where(column.values.str.contains(pattern))


def drop_empty_rows(table: Table) -> Table:
    """Drop the rows that hold nothing, and the header where joined files repeat it."""
    empty, repeated = np.ones(len(table), np.bool_), np.ones(len(table), np.bool_)
    for name, column in table.columns.items():
        empty &= _matching(column, _RULE)
        repeated &= column.rows_where(column.values.is_in([name, ""]))
        if not (empty.any() or repeated.any()):
            return table
    # Readers of text drop a row that is blank throughout, so these may hold something unread.
    if empty.any() and len(table.columns) < len(table.header):
        read = listed(table.columns, 12)
        table.warn("skipped-rows", f"skipped {table.places(empty)}, with nothing in {read}")
    if (repeated := repeated & ~empty).any():
        table.warn(
            "skipped-rows", f"skipped the header where it repeats, on {table.places(repeated)}"
        )
    return table.take(~(empty | repeated))


def drop_totals(table: Table, roles: Mapping[str, str]) -> Table:
    """Drop the rows that sum up others, and say so.

    A task can really be called `sum`, so there the word counts only in a row that lacks another
    name, or in the last row of a table that has no other names.
    """
    keys = [role for role in ("model", "harness", "card", "task", "run", "trial") if role in roles]
    first = table.columns.get(table.header[0])
    columns = {role: table.columns[roles[role]] for role in keys}
    marked = {role: _matching(column, SUMMARY) for role, column in columns.items()}
    leading = [] if first is None else [_matching(first, SUMMARY)]
    anywhere = _any([*marked.values(), *leading], len(table))
    if not anywhere.any():
        return table
    names = [role for role in keys if role in ("model", "harness", "task")]
    lacking = _any([columns[role].blank() for role in names], len(table))
    totals = _any([marked[role] for role in keys if role != "task"], len(table))
    totals |= anywhere & lacking
    if "task" in keys:
        if names == ["task"]:
            totals[-1] |= marked["task"][-1]
        if (doubtful := marked["task"] & ~totals).any():
            table.warn(
                "doubtful-results",
                f"read {listed(columns['task'].take(doubtful).values)} as a task's name "
                f"({table.places(doubtful)}); if it sums up other rows, remove it",
            )
    if totals.any():
        message = f"skipped the totals or averages on {table.places(totals)}"
        words = (columns[role].take(totals & marked[role]).values for role in names)
        if named := sorted({word for own in words for word in own}):
            message += f"; if {listed(named, conjunction='or')} is a name, spell it another way"
        table.warn("skipped-rows", message)
    return table.take(~totals)


def _any(masks: Sequence[Mask], length: int) -> Mask:
    result = np.zeros(length, np.bool_)
    for mask in masks:
        result |= mask
    return result
