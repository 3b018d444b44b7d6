"""Read a submission's results, and check them against its card and the policy."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harnesscard import adapters, pointers
from harnesscard.adapters.source import Source
from harnesscard.card.model import Card, claim
from harnesscard.card.problems import quoted
from harnesscard.card.writing import inline
from harnesscard.changes import diff
from harnesscard.errors import CardError, InputError
from harnesscard.files import FileError
from harnesscard.findings import Finding
from harnesscard.gate.folder import Folder, refusal
from harnesscard.gate.policy import Policy
from harnesscard.results.claims import check_claim, explain_headline
from harnesscard.results.messages import NotResultsError, listed, warning
from harnesscard.results.options import ReadOptions
from harnesscard.results.run import Reading, Row, Run
from harnesscard.results.tagged import InvalidResultsError, looks_tagged
from harnesscard.tag import read_runs
from harnesscard.text import count, series


def check_results(folder: Folder, card: Card | None, policy: Policy, max_size: int) -> Reading:
    """Return the submission's runs, which are of one model, and all that is wrong with them."""
    readings = {path: _read(path, folder, card, policy, max_size) for path in folder.results}
    found = {path: reading for path, reading in readings.items() if reading is not None}
    if len(found) != 1:
        if found:
            message = f"there are several result files, {listed(p.name for p in found)}; keep one"
        else:
            message = "there is no result file or table; `harnesscard tag` makes one"
        return Reading([], [refusal("submission-layout", message, folder.path)])
    ((path, (runs, findings)),) = found.items()
    if runs and (mixed := [*_mixed(runs, path)]):
        return Reading([], [*findings, *mixed])
    for run in runs:
        findings += [*check_claim(run), *explain_headline(run)]
    if runs:
        findings += _row_findings(runs, policy, path)
    return Reading(runs, findings)


def rows_of(runs: list[Run]) -> list[Row]:
    """Return the attempts that were made, without those that a task list filled in."""
    return [row for run in runs for row in run.rows if (row.score, row.error) != (None, "missing")]


def _read(
    path: Path, folder: Folder, card: Card | None, policy: Policy, max_size: int
) -> Reading | None:
    """Return None for a file that is not meant as results, such as a leaderboard's own form."""
    options = ReadOptions(confine=folder.path, max_size=max_size)
    try:
        source = Source(path, max_size)
        is_native = not looks_tagged(path) and adapters.find(source, "results") is not None
        is_drafted = is_native and adapters.find(source, "draft") is not None
        if is_native:
            # Some tools list only the solved tasks.
            runs, findings = read_runs(path, replace(options, tasks=policy.tasks))
            findings = [finding for finding in findings if finding.rule != "missing-tasks"]
        elif path.is_dir():
            return None
        else:
            runs, findings = read_runs(path, replace(options, needs_harness=False))
    except NotResultsError:
        return None
    except InvalidResultsError as error:
        return Reading([error.run] if error.run else [], list(error.findings))
    except CardError as error:
        return Reading([], list(error.findings))
    except InputError as error:
        finding = refusal("unreadable-results", str(error), path)
        if isinstance(error, FileError):
            finding = replace(finding, message=error.cause, file=error.path, line=error.line)
        return Reading([], [finding])
    if card is not None:
        for own in dict.fromkeys(run.card for run in runs if run.card):
            findings += (_against_record if is_drafted else _against_tag)(card, own, path)
    return Reading(runs, findings)


def _against_tag(card: Card, tagged: Card, path: Path) -> Iterator[Finding]:
    if tagged.fingerprint != card.fingerprint:
        changes = diff(tagged, card).changes
        places = listed(change.pointer for change in changes if change.kind != "editorial")
        message = (
            f"these results are tagged with another card than the submitted one, which differs at "
            f"{places}; submit the card that was run"
        )
        yield refusal("fingerprint-mismatch", message, path)


def _against_record(card: Card, drafted: Card, path: Path) -> Iterator[Finding]:
    """Compare the card with the settings that a tool recorded. Its defaults prove nothing."""
    notes = drafted.get("/notes", {})
    recorded = [pointer for pointer, note in notes.items() if note.get("basis") == "config"]
    for change in diff(drafted, card).changes:
        is_recorded = any(pointers.is_within(change.pointer, pointer) for pointer in recorded)
        said = claim(card, change.pointer)
        if change.kind == "changed" and is_recorded and not isinstance(change.old, list | dict):
            message = (
                f"the card says {quoted(inline(said))} at {quoted(change.pointer)}, but the run "
                f"records {quoted(inline(change.old))}; correct the card"
            )
            yield refusal("contradicted-claim", message, path, change.pointer)


def _mixed(runs: list[Run], path: Path) -> Iterator[Finding]:
    kinds = {
        "models": {" ".join([run.model or "", *map(str, run.settings.values())]) for run in runs},
        "benchmarks": {f"{run.benchmark or ''} {run.benchmark_version or ''}" for run in runs},
        "harnesses": {f"{run.harness or ''} {run.harness_version or ''}" for run in runs},
    }
    for kind, names in kinds.items():
        if len(names) > 1:
            found = listed(sorted(name.strip() for name in names))
            message = f"these results mix the {kind} {found}; submit each on its own"
            yield refusal("submission-layout", message, path)


def _row_findings(runs: list[Run], policy: Policy, path: Path) -> Iterator[Finding]:
    rows = rows_of(runs)
    if not rows:
        if policy.tasks or policy.min_trials:
            message = "there is a score but no rows; the policy wants a row for each attempt"
            yield refusal("missing-tasks", message, path)
        return
    trials = Counter(row.task for row in rows)
    if policy.tasks is not None:
        if missing := [task for task in policy.tasks if task not in trials]:
            share = f"{len(missing):,} of the {count(len(policy.tasks), 'task')}"
            message = f"there is no row for {share}: {listed(missing)}; add them, failures too"
            yield refusal("missing-tasks", message, path)
        if unknown := sorted(trials.keys() - set(policy.tasks)):
            message = f"the task list lacks {listed(unknown)}; correct or remove those rows"
            yield refusal("unknown-tasks", message, path)
    if few := sorted(task for task, n in trials.items() if n < (policy.min_trials or 0)):
        examples = series((f"{quoted(task)} has {trials[task]}" for task in few), most=3)
        message = f"the policy wants {policy.min_trials} trials of each task, and {examples}"
        yield refusal("too-few-trials", f"{message}; run the rest", path)
    unscored = sum(row.score is None for row in rows)
    if unscored == len(rows):
        message = "no attempt has a verdict, so there is no score; mend the grading and run again"
        yield refusal("unscored-attempts", message, path)
    elif unscored:
        message = f"{unscored:,} of {count(len(rows), 'attempt')} got no verdict; each counts as 0"
        yield warning("unscored-attempts", message, str(path))
