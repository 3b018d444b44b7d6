"""The gate's decision as terminal text and Markdown."""

from harnesscard.card.model import label
from harnesscard.findings import Severity
from harnesscard.gate.deciding import Decision
from harnesscard.gate.result_checks import rows_of
from harnesscard.redaction import redact
from harnesscard.reports.findings import findings_markdown, findings_text
from harnesscard.reports.spans import Inline, Span, to_markdown, to_text
from harnesscard.text import count


def _headline(decision: Decision) -> Inline:
    """Return the decision in a sentence, with how far the card was checked."""
    name = Span(decision.submission, "code")
    if not decision.accepted or decision.card is None:
        reasons = sum(finding.severity == Severity.ERROR for finding in decision.findings)
        return [Span("Refused", "strong"), ": ", name, f", for {count(reasons, 'reason')}."]
    what = f"{decision.model or 'an unnamed model'} under {redact(label(decision.card))}"
    if decision.score is not None:
        tasks = count(len({row.task for row in rows_of(decision.runs)}), "task")
        what += f", which scores {decision.score:.1f} on {tasks}"
    if decision.verdicts is None:
        checked = "No trajectory was audited, so the card is the submitter's word."
    else:
        share = f"{decision.verdicts['confirmed']} of the card's {decision.verdicts.total()} claims"
        checked = f"The trajectories confirm {share}, and contradict none."
    return [Span("Accepted", "strong"), ": ", name, f" is {what}. {checked}"]


def gate_text(decision: Decision, colour: bool) -> str:
    """Return the decision for a terminal."""
    parts = [to_text(_headline(decision), colour), findings_text(decision.findings, colour)]
    return "\n\n".join(filter(None, parts))


def gate_markdown(decision: Decision) -> str:
    """Return the decision for a pull request."""
    parts = [to_markdown(_headline(decision)), findings_markdown(decision.findings)]
    return "\n\n".join(filter(None, parts))
