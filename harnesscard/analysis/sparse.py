"""A grid with empty cells: its groups, its complete blocks and the mixed model."""

from typing import Any

import numpy as np

from harnesscard.analysis.cautions import caution
from harnesscard.analysis.entries import Grid, on_shared_tasks
from harnesscard.analysis.factorial import analyze_grid
from harnesscard.analysis.records import AdjustedScore, Group, MixedModel, interval_of, tidy
from harnesscard.findings import Finding
from harnesscard.stats.common import Floats
from harnesscard.stats.layout import complete_blocks, connected_groups
from harnesscard.stats.mixed import fit_mixed
from harnesscard.text import count

_BLOCKS = 3
# How many of the largest blocks are looked at, to choose among those of one size.
_CANDIDATES = 64
# With fewer levels than this, a factor's variance is little more than a guess.
_FEWEST_LEVELS = 5


def analyze_sparse(grid: Grid) -> tuple[dict[str, Any], list[Finding]]:
    """Return the sparse protocol's fields of an `Analysis`, and its cautions."""
    parts = [grid.part(*group) for group in connected_groups(grid.filled)]
    groups = [Group(models=part.models, harnesses=part.harnesses) for part in parts]
    blocks = [analyze_grid(block) for block in _largest_blocks(grid)]
    figures: dict[str, Any] = {"groups": groups, "blocks": blocks}
    findings = []
    if len(groups) > 1:
        message = (
            f"The cells form {len(groups)} groups that share no model and no harness. "
            "Nothing can be compared from one group to another."
        )
        findings.append(caution("confounded-comparison", message))

    fit, reason = None, "they need at least 2 models and 2 harnesses"
    if min(grid.filled.shape) > 1:
        reason = (
            "model and harness effects alone reproduce every cell, so nothing is left to measure "
            "their error by"
        )
        means, remarks = _cell_means(grid)
        fit = fit_mixed(means)
    if fit is None:
        message = f"There is no mixed model and no adjusted score: {reason}."
        return figures, [*findings, caution("not-estimable", message)]

    if min(grid.filled.shape) < _FEWEST_LEVELS:
        message = (
            f"The mixed model's variances rest on {len(grid.models)} models and "
            f"{len(grid.harnesses)} harnesses, and are rough with fewer than {_FEWEST_LEVELS}."
        )
        remarks.append(caution("small-sample", message))
    group_of = {model: index for index, group in enumerate(groups) for model in group.models}
    adjusted = [
        AdjustedScore(
            model=model, group=group_of[model], score=tidy(score), interval=interval_of((low, high))
        )
        for model, score, low, high in zip(grid.models, fit.scores, fit.low, fit.high, strict=True)
    ]
    figures["adjusted_scores"] = sorted(adjusted, key=lambda one: (one.group, -one.score))
    figures["mixed_model"] = MixedModel(
        model=tidy(fit.model), harness=tidy(fit.harness), residual=tidy(fit.residual)
    )
    return figures, findings + remarks


def _largest_blocks(grid: Grid) -> list[Grid]:
    """Return the blocks with most cells. The data settle ties, so that names never do."""

    def order(block: Grid) -> tuple[int, int, int, int, list[float]]:
        models, harnesses = block.filled.shape
        rows = on_shared_tasks(block.entries)
        tasks = 0 if rows is None else rows.shape[1]
        scores = sorted(-round(entry.score, 9) for entry in block.entries)
        return -models * harnesses, abs(models - harnesses), -tasks, -harnesses, scores

    blocks = (grid.part(*block) for block in complete_blocks(grid.filled, _CANDIDATES))
    return sorted(blocks, key=order)[:_BLOCKS]


def _cell_means(grid: Grid) -> tuple[Floats, list[Finding]]:
    """Lay out the scores on the shared tasks, unless that would lose most of the tasks."""
    means, remarks = np.full(grid.filled.shape, np.nan), []
    means[grid.filled] = [entry.score for entry in grid.entries]
    rows = on_shared_tasks(grid.entries)
    if rows is not None and rows.shape[1] < (most := max(len(one.scores) for one in grid.entries)):
        shared = count(rows.shape[1], "task")
        if 2 * rows.shape[1] >= most:
            means[grid.filled] = rows.mean(axis=1)
            message = f"The mixed model uses the {shared} that every cell has."
        else:
            message = (
                f"All cells have only {shared} in common, so the mixed model takes each cell's "
                "score on its own tasks. An easier set of tasks passes there for a better agent."
            )
        remarks.append(caution("unequal-tasks", message))
    return means, remarks
