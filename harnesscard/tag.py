"""Tag runs with a card."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from harnesscard.adapters.discovery import Discovery
from harnesscard.adapters.source import Source
from harnesscard.card.document import document_of
from harnesscard.card.locating import locate_faults
from harnesscard.card.validation import faults_of
from harnesscard.files import FileError
from harnesscard.findings import Finding
from harnesscard.results.claims import check_claim, explain_headline
from harnesscard.results.messages import listed, warning
from harnesscard.results.options import ReadOptions
from harnesscard.results.run import Reading, Run, harness_name
from harnesscard.results.tagged import InvalidResultsError
from harnesscard.results.writing import to_document, to_text


class Tagged(NamedTuple):
    """The text of each tagged file under a name that suits it, and what was noticed."""

    files: dict[str, str]
    findings: list[Finding]


def read_runs(path: Path, options: ReadOptions) -> Reading:
    """Read the runs in a tagged file, a table, another tool's results, or a folder of those."""
    found = Discovery(options, _runs_in_table)
    found.read([path])
    found.selection.check_met(bool(found.runs))
    return Reading(found.runs, found.findings)


def _runs_in_table(found: Discovery, source: Source) -> list[Run]:
    # Only tables need the `analysis` extra.
    from harnesscard.results.tables.attempts import read_attempts
    from harnesscard.results.tables.formats import read_table
    from harnesscard.results.tables.runs import to_runs

    table = read_table(source.path, found.options, source.limit)
    beside = source.path.parent
    attempts = read_attempts(table, found.options, found.selection, found.finder, beside)
    found.findings += table.findings
    return to_runs(attempts) if attempts else []


def tag(path: Path, options: ReadOptions, claimed_score: float | None = None) -> Tagged:
    """Return a tagged file for each run. `claimed_score` is a fraction."""
    runs, findings = read_runs(path, options)
    if claimed_score is not None:
        if len(runs) > 1:
            raise FileError(path, f"a claimed score is for one run, and these are {len(runs)}")
        runs = [replace(runs[0], claimed_score=claimed_score)]
    for run in runs:
        if run.model is None:
            raise FileError(run.file, "these results do not name their model; give it with --model")
        if run.card is None:
            raise FileError(run.file, "these results have no card; give one with --card")
        if run.unread and options.card is None:
            keys = listed(sorted({key for key, _ in run.unread}))
            message = (
                f"the drafted card does not cover {keys}; "
                "say what they do in a card of your own, and give it with --card"
            )
            findings.append(warning("unread-settings", message, run.file))
        findings += [*check_claim(run), *explain_headline(run)]
    files = {name: _text_of(run) for name, run in zip(_file_names(runs), runs, strict=True)}
    return Tagged(files, findings)


def _text_of(run: Run) -> str:
    document = document_of(to_document(run), run.file)
    if faults := faults_of(document, "results"):
        raise InvalidResultsError(locate_faults(document, faults))
    return to_text(document.data)


def _file_names(runs: Sequence[Run]) -> list[str]:
    several_benchmarks = len({run.benchmark for run in runs}) > 1
    names: dict[str, None] = {}
    for run in runs:
        words = [
            run.benchmark if several_benchmarks else None,
            run.model,
            *run.settings.values(),
            harness_name(run),
            run.id and run.id[:12],
        ]
        plain = (re.sub(r"[^\w.]+", "-", str(word).lower()).strip("-.") for word in words if word)
        stem = "_".join(plain).encode()[:150].decode(errors="ignore") or "run"
        numbered = (f"{stem}{f'-{n}' if n > 1 else ''}.json" for n in range(1, len(runs) + 1))
        names[next(name for name in numbered if name not in names)] = None
    return list(names)
