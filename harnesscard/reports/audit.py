"""An audit as a report: the answer, the claims by verdict, what is undisclosed, and cautions."""

from collections.abc import Iterator, Sequence

from harnesscard.audit import Audit, Claim, Evidence, Verdict
from harnesscard.audit.names import spelt
from harnesscard.findings import Severity
from harnesscard.reports.document.blocks import (
    MOST_ROWS,
    Block,
    Cautions,
    Document,
    Listing,
    Paragraph,
    Section,
)
from harnesscard.reports.spans import LINE_BREAK, Inline, Span, joined, ticked
from harnesscard.reports.tables import Table
from harnesscard.text import count, series

_CAPTIONS = {
    Verdict.CONTRADICTED: "A recorded setting or an event shows otherwise.",
    Verdict.CONFIRMED: "A recorded setting or an event shows the same, and none shows otherwise.",
    Verdict.NOT_EXERCISED: "The logs could have shown these to be false, but no run settled them.",
    Verdict.NOT_OBSERVABLE: "These logs cannot settle them, so they remain the author's word.",
}


def lay_out(audit: Audit) -> Document:
    """Return the report of an audit."""
    sections = [
        Section(_words(verdict).capitalize(), list(_claims(audit, verdict)))
        for verdict in _CAPTIONS
        if audit.with_verdict(verdict)
    ]
    if audit.undisclosed:
        rows = [
            [Span(item.pointer, "code"), _evidence(item.evidence, audit)]
            for item in audit.undisclosed
        ]
        table = Table(["Field", "Evidence"], rows)
        caption = "The runs show these, and the card does not say them."
        sections.append(Section("Undisclosed", [Listing(caption, table, MOST_ROWS)]))
    if warnings := [finding for finding in audit.findings if finding.severity == Severity.WARNING]:
        sections.append(Section("Cautions", [Cautions(warnings)]))
    return Document("Audit", "A card against its runs", _answer(audit), sections)


def _words(verdict: Verdict) -> str:
    return verdict.replace("_", " ")


def _answer(audit: Audit) -> str:
    totals = {verdict: len(audit.with_verdict(verdict)) for verdict in Verdict}
    wrong, runs = totals.pop(Verdict.CONTRADICTED), count(audit.runs, "run")
    claims = count(len(audit.claims), "claim")
    if wrong:
        verb = "is" if wrong == 1 else "are"
        answer = f"{wrong:,} of the card's {claims} {verb} contradicted by {runs}."
    else:
        answer = f"None of the card's {claims} is contradicted by {runs}."
    if parts := [f"{total:,} {_words(verdict)}" for verdict, total in totals.items() if total]:
        answer += f" {'The rest' if wrong else 'They'} are {series(parts)}."
    if audit.settings_only:
        answer += f" {count(audit.settings_only, 'run')} left settings and no trajectory."
    if audit.unreadable:
        answer += (
            f" {count(audit.unreadable, 'file or sample', 'files or samples')} could not be read."
        )
    return answer


def _claims(audit: Audit, verdict: Verdict) -> Iterator[Block]:
    claims = audit.with_verdict(verdict)
    if verdict == Verdict.CONTRADICTED:
        yield from (Paragraph(_contradiction(claim)) for claim in claims)
        return
    # A default says the same of every run, and a row for each would bury the rest.
    told = [claim for claim in claims if any(item.basis != "default" for item in claim.evidence)]
    if told:
        rows = [
            [Span(claim.pointer, "code"), _value(claim), _evidence(claim.evidence, audit)]
            for claim in told
        ]
        yield Listing(_CAPTIONS[verdict], Table(["Claim", "Card", "Evidence"], rows), MOST_ROWS)
    else:
        yield Paragraph(_CAPTIONS[verdict])
    if rest := [claim for claim in claims if claim not in told]:
        sections = dict.fromkeys(claim.pointer.split("/")[1] for claim in rest)
        what = f"{'Also ' if told else ''}{count(len(rest), 'claim')} that no run records"
        yield Paragraph(f"{what}, in {series(sections)}. --format json lists each.", "note")


def _value(claim: Claim) -> Inline:
    return "listed" if claim.value == {} else ticked(spelt(claim.value))


def _contradiction(claim: Claim) -> Inline:
    lines: list[Inline] = [
        [Span(claim.pointer, "code"), ": the card says ", _value(claim), ", but"]
    ]
    for item in claim.evidence:
        place: Inline = [Span(item.file, "code"), f", {item.spot}" if item.spot else ""]
        others = f" and {count(item.runs - 1, 'more run')}" if item.runs > 1 else ""
        lines.append(["  ", ticked(item.message), " (", place, others, ")"])
    return joined(lines, LINE_BREAK)


def _evidence(evidence: Sequence[Evidence], audit: Audit) -> Inline:
    """Give the first piece of evidence. With one run, its file goes without saying."""
    item = next((item for item in evidence if item.basis != "default"), evidence[0])
    where = [item.spot] if audit.runs == 1 else [item.file, item.spot]
    if audit.runs > 1:
        where.insert(0, f"{item.runs:,} of {audit.runs:,} runs")
    place = ", ".join(filter(None, where))
    return [ticked(item.message), Span(f" ({place})", "muted") if place else ""]
