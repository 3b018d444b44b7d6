"""Read what is sound in faulty results, so that one fault hides no other reason."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from harnesscard.card.validation import quick_validator
from harnesscard.errors import CardError, InputError
from harnesscard.files import FileError
from harnesscard.findings import Finding
from harnesscard.gate.folder import refusal
from harnesscard.results.options import ReadOptions
from harnesscard.results.run import Run
from harnesscard.results.tagged import run_of
from harnesscard.tag import read_runs

# Without any of these, a table still says which attempts were made.
_COLUMNS = (
    ("score",),
    ("claimed_score",),
    ("card", "fingerprint"),
    ("cost",),
    ("input_tokens",),
    ("output_tokens",),
)
# The least that the schema wants beside the rows.
_STAND_INS = {"model": {"name": "?"}, "card": {"spec": "?", "harness": {}}}


class Salvage(NamedTuple):
    """The sound part of some results. Without `scores_read`, only the attempts are known."""

    runs: list[Run]
    findings: list[Finding]
    scores_read: bool = True


def reasons(error: InputError, path: Path) -> list[Finding]:
    """Return a reader's error as reasons to refuse."""
    if isinstance(error, CardError):
        return list(error.findings)
    finding = refusal("unreadable-results", str(error), path)
    if isinstance(error, FileError):
        finding = replace(finding, message=error.cause, file=error.path, line=error.line)
    return [finding]


def salvage_table(path: Path, options: ReadOptions) -> Salvage:
    """Read a table's attempts alone, then add each column that can be read."""

    def without(roles: set[str]) -> ReadOptions:
        columns = dict.fromkeys(roles - {"score"}, "")
        return replace(options, columns=columns, reads_scores="score" not in roles)

    unread = {role for roles in _COLUMNS for role in roles}
    try:
        reading = read_runs(path, without(unread))
    except InputError as error:
        return Salvage([], reasons(error, path))
    faults = []
    for roles in _COLUMNS:
        try:
            reading = read_runs(path, without(unread.difference(roles)))
        except InputError as error:
            faults += reasons(error, path)
        else:
            unread.difference_update(roles)
    return Salvage(reading.runs, [*faults, *reading.findings], "score" not in unread)


def salvage_tagged(data: Any, path: Path) -> Salvage:
    """Keep those members of a tagged file that pass the schema, if its rows name their tasks."""
    rows = data.get("rows") if isinstance(data, dict) else None
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        return Salvage([], [])
    is_valid = quick_validator("results").is_valid
    sound: dict[str, Any] = {"spec": data.get("spec"), **_STAND_INS}

    def adopt(name: str, value: Any) -> bool:
        if passes := is_valid({**sound, name: value}):
            sound[name] = value
        return bool(passes)

    def adopt_column(name: str) -> bool:
        pairs = zip(sound["rows"], rows, strict=True)
        return adopt(
            "rows", [kept | {name: own[name]} if name in own else kept for kept, own in pairs]
        )

    if not adopt("rows", [{"task": row.get("task"), "score": None} for row in rows]):
        return Salvage([], [])
    scores_read = all("score" in row for row in rows) and adopt_column("score")
    adopt_column("trial")
    adopt_column("error")
    adopt("claimed_score", data.get("claimed_score"))
    is_named = adopt("model", data.get("model"))
    run = run_of(sound, str(path))
    return Salvage([run if is_named else replace(run, model=None)], [], scores_read)
