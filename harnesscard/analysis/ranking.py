"""Scores, paired differences and rank ranges, always within one harness."""

import math
from collections.abc import Sequence

from harnesscard.analysis.entries import Entry, by_harness, task_rows
from harnesscard.analysis.records import Cell, Pair, figure, interval_of
from harnesscard.stats.paired import holm, paired_tests, rank_ranges
from harnesscard.stats.scores import score_interval

Rank = tuple[int, int]


def rank_models(entries: Sequence[Entry]) -> tuple[list[Cell], list[Pair]]:
    """Return every cell and every pair, by harness and then best first."""
    cells, pairs = [], []
    for members in by_harness(entries).values():
        # Sorting is stable, so models that tie stay in the order of their names.
        ordered = sorted(members, key=lambda entry: (not entry.usable, -(figure(entry.score) or 0)))
        own_pairs, ranks = _compare([entry for entry in ordered if entry.usable])
        pairs += own_pairs
        cells += [_cell(entry, ranks.get(entry)) for entry in ordered]
    return cells, pairs


def _compare(entries: list[Entry]) -> tuple[list[Pair], dict[Entry, Rank]]:
    if len(entries) < 2:
        return [], {}
    tests = paired_tests(task_rows(entries))
    adjusted = holm(tests.p)
    pairs, tested = [], set()
    for index, (first, second) in enumerate(zip(tests.first, tests.second, strict=True)):
        a, b = entries[first], entries[second]
        by_task = a.task_means is not None and b.task_means is not None
        gap = tests.difference[index] if by_task else round(a.score - b.score, 10)
        low, high = tests.low[index], tests.high[index]
        # On the tasks that two models share, the one with the lower score may be ahead.
        if gap < 0 or (gap == 0 and b.label < a.label):
            a, b, gap, low, high = b, a, -gap, -high, -low
        if not math.isnan(low):
            tested |= {a, b}
        pairs.append(
            Pair(
                harness=a.harness.label,
                a=a.label,
                b=b.label,
                difference=figure(gap),
                interval=interval_of((low, high)),
                p=figure(tests.p[index]),
                p_adjusted=figure(adjusted[index]),
                test=tests.test[index].item() or None,
                tasks=int(tests.tasks[index]) if by_task else None,
            )
        )
    ranks = zip(entries, rank_ranges(tests, adjusted, len(entries)), strict=True)
    return pairs, {entry: rank for entry, rank in ranks if entry in tested}


def _cell(entry: Entry, rank: Rank | None) -> Cell:
    first = entry.parts[0]
    costed = sum(part.costed for part in entry.parts)
    return Cell(
        model=first.model,
        settings=dict(sorted(first.settings.items())),
        label=entry.label,
        harness=entry.harness.label,
        fingerprint=first.card.fingerprint if first.card else None,
        score=figure(entry.score),
        interval=None if entry.task_means is None else interval_of(score_interval(entry.scores)),
        rank=rank,
        tasks=entry.tasks,
        trials=entry.trials,
        errors=entry.unscored,
        score_errors_zero=figure(entry.score_if("zero")),
        score_errors_dropped=figure(entry.score_if("drop")),
        cost=figure(sum(part.cost for part in entry.parts) / costed) if costed else None,
        disputed=entry.disputed,
    )
