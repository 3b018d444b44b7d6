"""A table's attempts as runs with rows, or straight as sums, which a large table needs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from harnesscard.results.cells import TaskSums
from harnesscard.results.parts import Part
from harnesscard.results.run import Row, Run
from harnesscard.results.tables.attempts import Attempts
from harnesscard.results.tables.grouping import combine
from harnesscard.results.tables.numbers import Floats, read_counts


def to_parts(attempts: Attempts) -> list[Part]:
    """Sum a per-task table's rows for each group and task."""
    tasks = attempts.rows.column("task")
    shape = (len(attempts.runs), len(tasks.values))
    keys = attempts.groups.astype(np.int64)
    keys *= shape[1]
    keys += tasks.codes

    def total(weights: Any, rows: Any = slice(None)) -> Any:
        chosen = None if weights is None else weights[rows]
        return np.bincount(keys[rows], chosen, shape[0] * shape[1]).reshape(shape)

    unscored, trials = np.isnan(attempts.scores), attempts.trials
    tried, lost = total(trials).astype(np.int64), total(trials, unscored).astype(np.int64)
    verdicts = np.where(unscored, 0.0, attempts.scores) if unscored.any() else attempts.scores
    if trials is not None:
        scores = squares = total(np.rint(verdicts * trials))
    elif ((verdicts == 0) | (verdicts == 1)).all():
        scores = squares = total(verdicts)
    else:
        # Floating-point sums depend on the order of their terms, and no figure may.
        order = np.argsort(verdicts)
        scores, squares = total(verdicts, order), total(verdicts * verdicts, order)
    cost, costed = _costs(attempts)
    names = tuple(tasks.values)
    return [
        Part(
            run,
            names,
            TaskSums(tried[at], lost[at], scores[at], squares[at]),
            float(cost[at]),
            int(costed[at]),
        )
        for at, run in enumerate(attempts.runs)
    ]


def _costs(attempts: Attempts) -> tuple[Any, Any]:
    size = len(attempts.runs)
    if attempts.costs is None:
        return np.zeros(size), np.zeros(size)
    stated = ~np.isnan(attempts.costs)
    groups = attempts.groups[stated]
    weights = None if attempts.trials is None else attempts.trials[stated]
    # Whole billionths of a dollar add up exactly, in any order.
    billionths = attempts.costs[stated]
    billionths *= 1e9
    total = np.bincount(groups, np.rint(billionths, out=billionths), size) / 1e9
    return total, np.bincount(groups, weights, size)


def to_runs(attempts: Attempts) -> list[Run]:
    """Return a run for each group of a per-task table, or for each row of any other."""
    size = len(attempts.scores)
    scores, costs = _optional(attempts.scores, size), _optional(attempts.costs, size)
    if "task" not in attempts.rows.roles:
        order = np.lexsort((attempts.scores, attempts.groups))
        return [
            replace(attempts.runs[attempts.groups[row]], score=scores[row], cost=costs[row])
            for row in order
        ]
    rows: list[list[Row]] = [[] for _ in attempts.runs]
    for at, row in _rows(attempts, scores, costs):
        rows[at].append(row)
    return [
        replace(run, rows=tuple(sorted(own, key=lambda row: row[:2])))
        for run, own in zip(attempts.runs, rows, strict=True)
    ]


def _optional(numbers: Floats | None, size: int) -> list[Any]:
    if numbers is None:
        return [None] * size
    return [None if number != number else number for number in numbers.tolist()]


def _rows(attempts: Attempts, scores: list[Any], costs: list[Any]) -> Iterator[tuple[int, Row]]:
    rows, size = attempts.rows, len(scores)

    def texts(role: str) -> list[str]:
        column = rows.column(role)
        return column.values.gather(column.codes).to_list()

    def counts(role: str) -> list[int | None]:
        numbers = read_counts(rows.table, rows.roles[role]) if role in rows.roles else None
        return [None if number is None else int(number) for number in _optional(numbers, size)]

    tasks, errors = texts("task"), texts("error") if "error" in rows.roles else []
    sent, received = counts("input_tokens"), counts("output_tokens")
    repetition = [role for role in ("run", "trial") if role in rows.roles]
    keeps_numbers = (
        repetition == ["trial"]
        and attempts.trials is None
        and rows.column("trial").values.str.contains("^[1-9][0-9]{0,8}$").all()
    )
    numbers = texts("trial") if keeps_numbers else []
    seen: Counter[tuple[int, str]] = Counter()
    for at in np.argsort(combine(rows, repetition)[0], kind="stable").tolist():
        group, error = int(attempts.groups[at]), errors[at] if attempts.failed[at] else None
        first = Row(tasks[at], 1, scores[at], error, costs[at], sent[at], received[at])
        for row in [first] if attempts.trials is None else _expand(first, int(attempts.trials[at])):
            seen[group, row.task] += 1
            yield group, row._replace(trial=int(numbers[at]) if numbers else seen[group, row.task])


def _expand(row: Row, trials: int) -> Iterator[Row]:
    """Turn `3 of 5` into five attempts, successes first, which share the row's cost."""
    cost = None if row.cost is None else row.cost / trials
    for trial in range(trials):
        score = None if row.score is None else float(trial < round(row.score * trials))
        yield Row(row.task, 1, score, None if trial else row.error, cost)
