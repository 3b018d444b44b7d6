"""Complete runs with what the user adds: the model, the benchmark, the card and the task list."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from harnesscard.errors import InputError
from harnesscard.files import MIB, FileError, read_text
from harnesscard.findings import Finding
from harnesscard.results.messages import listed, warning
from harnesscard.results.names import tidy
from harnesscard.results.options import ReadOptions
from harnesscard.results.run import Row, Run, harness_name
from harnesscard.text import count

_TASK_LIST_LIMIT = 256 * MIB


def read_task_list(path: Path) -> tuple[str, ...]:
    """Read the names of tasks, one a line."""
    lines = read_text(path, _TASK_LIST_LIMIT).splitlines()
    if not (tasks := tuple(dict.fromkeys(filter(None, map(tidy, lines))))):
        raise FileError(path, "the task list is empty; write one task a line")
    return tasks


def check_overrides(runs: Sequence[Run], options: ReadOptions) -> None:
    """Refuse an option that would make one thing of several."""
    for flag, given, column, values in (
        ("--model", options.model, "model", {run.model for run in runs}),
        ("--benchmark", options.benchmark, "benchmark", {run.benchmark for run in runs}),
        ("--card", options.card, "harness", set(map(_harness_label, runs))),
    ):
        if given and len(names := sorted(filter(None, values))) > 1:
            raise InputError(
                f"{flag} is for one {column}, and these results have {listed(names)}; "
                f"choose one with --where {column}=NAME",
            )


def complete(runs: Sequence[Run], options: ReadOptions, findings: list[Finding]) -> list[Run]:
    """Return runs as the options amend them."""
    amended = (
        replace(
            run,
            model=options.model or run.model,
            benchmark=options.benchmark or run.benchmark,
            card=options.card or run.card,
        )
        for run in runs
    )
    return [_with_all_tasks(run, options, findings) for run in amended]


def _harness_label(run: Run) -> str:
    return f"{harness_name(run)} {run.card.fingerprint[:12]}" if run.card else harness_name(run)


def _with_all_tasks(run: Run, options: ReadOptions, findings: list[Finding]) -> Run:
    if options.tasks is None or not run.rows:
        return run
    present = {row.task for row in run.rows}
    if strangers := sorted(present.difference(options.tasks)):
        cause = f"the task list lacks {count(len(strangers), 'task')} here: {listed(strangers)}"
        raise FileError(run.file, cause)
    if not (missing := sorted(set(options.tasks) - present)):
        return run
    message = f"no row for {count(len(missing), 'listed task')}, added without a verdict"
    findings.append(warning("missing-tasks", f"{message}: {listed(missing, 4)}", run.file))
    return replace(run, rows=(*run.rows, *(Row(task, error="missing") for task in missing)))
