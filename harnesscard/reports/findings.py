"""Findings as terminal text, Markdown and GitHub annotations."""

from collections.abc import Iterable, Sequence
from unicodedata import combining, east_asian_width

import click

from harnesscard.findings import Finding, Severity
from harnesscard.text import count, printable

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow"}


def tally(findings: Sequence[Finding]) -> str:
    """Return `2 errors, 1 warning`, or `no findings`."""
    numbers = {kind: sum(finding.severity == kind for finding in findings) for kind in Severity}
    return ", ".join(count(n, str(kind)) for kind, n in numbers.items() if n) or "no findings"


def _cells(text: str) -> int:
    return sum(0 if combining(char) else 1 + (east_asian_width(char) in "WF") for char in text)


def _finding_text(finding: Finding, colour: bool) -> str:
    def paint(text: str) -> str:
        return click.style(text, fg=_COLOURS[finding.severity], bold=True) if colour else text

    excerpt, message = finding._excerpt, finding.message
    if excerpt and excerpt.advice:
        message = message.removesuffix(f"; {excerpt.advice}")
    place = f"{printable(finding.place)}: " if finding.place else ""
    head = f"{place}{paint(f'{finding.severity} {finding.rule}')}: {printable(message)}"
    if excerpt is None:
        return head
    number = f"{finding.line:>5}"
    marks = " " * _cells(excerpt.before) + paint("^" * max(_cells(excerpt.marked), 1))
    source = f"{number} | {excerpt.before}{excerpt.marked}{excerpt.after}"
    advice = f"{' ' * len(number)} | {marks} {printable(excerpt.advice)}"
    return "\n".join([head, source.rstrip(), advice.rstrip()])


def findings_text(findings: Iterable[Finding], colour: bool = False) -> str:
    """Return findings for a terminal, each with its source line where it has one."""
    return "\n".join(_finding_text(finding, colour) for finding in findings)


def findings_markdown(findings: Iterable[Finding]) -> str:
    """Return findings as a Markdown list."""
    from harnesscard.reports.spans import Inline, Span, ticked, to_markdown

    def item(finding: Finding) -> str:
        head: list[Inline] = [
            Span(str(finding.severity), "strong"),
            " ",
            Span(finding.rule, "code"),
        ]
        if finding.place:
            head += [" at ", Span(finding.place, "code")]
        return "- " + to_markdown([*head, ": ", ticked(finding.message)])

    return "\n".join(map(item, findings))


def _workflow_text(text: str, also: str = "") -> str:
    escaped = printable(text).replace("%", "%25")
    for char in also:
        escaped = escaped.replace(char, f"%{ord(char):02X}")
    # The runner also acts on this older form of command, anywhere in a line.
    return escaped.replace("##[", "## [")


def findings_github(findings: Iterable[Finding]) -> str:
    """Return findings as the workflow commands that GitHub shows beside a file's lines."""
    lines = []
    for finding in findings:
        given = {"file": finding.file, "line": finding.line, "col": finding.column}
        properties = ",".join(
            f"{key}={_workflow_text(str(value), also=':,')}"
            for key, value in (given | {"title": finding.rule}).items()
            if value is not None
        )
        lines.append(f"::{finding.severity} {properties}::{_workflow_text(finding.message)}")
    return "\n".join(lines)
