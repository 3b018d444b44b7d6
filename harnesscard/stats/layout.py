"""The shape of a sparse grid: what its cells connect, and where it is complete."""

from typing import NamedTuple

import numpy as np

from harnesscard.stats.common import Flags

# The largest complete block is NP-hard to find. Up to this many candidates, the search is exact.
_CANDIDATES = 4096


class Part(NamedTuple):
    """Some rows and columns of a grid."""

    rows: list[int]
    columns: list[int]


def connected_groups(filled: Flags) -> list[Part]:
    """Return the rows and columns that filled cells join, the group with most cells first."""
    groups = []
    left = filled.any(axis=1)
    while left.any():
        rows = np.arange(len(filled)) == left.argmax()
        while (reached := filled[:, filled[rows].any(axis=0)].any(axis=1)).sum() > rows.sum():
            rows = reached
        groups.append(_part(rows, filled[rows].any(axis=0)))
        left = left & ~rows
    return sorted(groups, key=lambda group: -filled[group.rows].sum())


def complete_blocks(filled: Flags, most: int) -> list[Part]:
    """Return the largest complete blocks of at least 2 × 2 that no row or column can extend."""
    if filled.shape[1] < filled.shape[0]:
        return _largest([Part(b, a) for a, b in _blocks(filled.T)], most)
    return _largest(_blocks(filled), most)


def _blocks(filled: Flags) -> list[Part]:
    # A block's columns are those that some rows share. Sets of columns are held as bits.
    rows = [sum(1 << int(column) for column in np.flatnonzero(row)) for row in filled]

    def holders(columns: int) -> list[int]:
        return [index for index, row in enumerate(rows) if row & columns == columns]

    cells: dict[int, int] = {}
    for row in rows:
        for columns in {row, *(row & other for other in cells)} - cells.keys():
            if columns.bit_count() > 1:
                cells[columns] = columns.bit_count() * len(holders(columns))
        cells = dict(sorted(cells.items(), key=lambda item: (-item[1], item[0]))[:_CANDIDATES])
    places = range(filled.shape[1])
    found = (Part(holders(bits), [at for at in places if bits >> at & 1]) for bits in cells)
    return [block for block in found if len(block.rows) > 1]


def _largest(blocks: list[Part], most: int) -> list[Part]:
    # Of two blocks with as many cells, the squarer one says more about both factors.
    def order(block: Part) -> tuple[int, int, Part]:
        rows, columns = map(len, block)
        return -rows * columns, abs(rows - columns), block

    return sorted(blocks, key=order)[:most]


def _part(rows: Flags, columns: Flags) -> Part:
    return Part(np.flatnonzero(rows).tolist(), np.flatnonzero(columns).tolist())
