"""Accept or refuse a submission, with every reason."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harnesscard.adapters.source import DOCUMENT_LIMIT
from harnesscard.audit import NoRunsError, audit
from harnesscard.card.model import Card
from harnesscard.errors import InputError
from harnesscard.findings import Finding, Severity, has_errors
from harnesscard.gate.card_checks import check_card
from harnesscard.gate.folder import TRAJECTORIES, Folder, open_folder, refusal, stray_findings
from harnesscard.gate.policy import Policy
from harnesscard.gate.result_checks import check_results, rows_of
from harnesscard.redaction import redact
from harnesscard.results.messages import warning
from harnesscard.results.run import Run, mean_score
from harnesscard.text import count

OnRead = Callable[[int, int], None]


@dataclass(frozen=True)
class Decision:
    """The gate's answer. `verdicts` counts the audit's claims, and is None with no audit."""

    submission: str
    findings: list[Finding]
    card: Card | None
    runs: list[Run]
    verdicts: Counter[str] | None

    @property
    def accepted(self) -> bool:
        """Whether no finding is an error."""
        return not has_errors(self.findings)

    @property
    def model(self) -> str | None:
        """The evaluated model."""
        return redact(self.runs[0].model) if self.runs and self.runs[0].model else None

    @property
    def score(self) -> float | None:
        """The score that the rows give, in points. A refused submission has none."""
        if not self.accepted:
            return None
        score = mean_score(rows) if (rows := rows_of(self.runs)) else None
        return None if score is None else round(100 * score, 10)

    def to_dict(self) -> dict[str, Any]:
        """Return the decision as `gate --format json` prints it."""
        return {
            "accepted": self.accepted,
            "submission": self.submission,
            "model": self.model,
            "fingerprint": self.card.fingerprint if self.card else None,
            "score": self.score,
            "audited": self.verdicts is not None,
            "findings": [finding.to_dict() for finding in self.findings],
        }


def decide(
    path: Path, policy: Policy, max_size: int = DOCUMENT_LIMIT, on_read: OnRead | None = None
) -> Decision:
    """Apply a policy to a submission's folder."""
    folder = open_folder(path)
    card, card_findings = check_card(folder, policy)
    runs, result_findings = check_results(folder, card, policy, max_size)
    tasks = len({row.task for row in rows_of(runs)})
    verdicts, audit_findings = _audit(folder, card, policy, tasks, max_size, on_read)
    # The strays are named once, and a result file that points at a bad card finds its faults again.
    others = [*card_findings, *result_findings, *audit_findings]
    findings = [*stray_findings(folder), *(f for f in others if f.rule != "outside-folder")]
    distinct = dict.fromkeys(replace(f, message=redact(f.message)) for f in findings)
    errors_first = sorted(distinct, key=lambda finding: finding.severity != Severity.ERROR)
    return Decision(str(path), errors_first, card, runs, verdicts)


def _audit(
    folder: Folder,
    card: Card | None,
    policy: Policy,
    tasks: int,
    max_size: int,
    on_read: OnRead | None,
) -> tuple[Counter[str] | None, list[Finding]]:
    findings: list[Finding] = []
    verdicts, runs = None, 0
    if folder.trajectories is not None:
        if card is None:
            message = "these will be audited once the card is valid"
            return None, [warning("not-audited", message, str(folder.trajectories))]
        try:
            result = audit(
                card, [folder.trajectories], confine=folder.path, max_size=max_size, on_read=on_read
            )
            verdicts = Counter(str(claim.verdict) for claim in result.claims)
            findings, runs = list(result.findings), result.runs
        except InputError as error:
            findings = list(error.findings) if isinstance(error, NoRunsError) else []
            message = "no trajectory here could be read"
            findings.append(warning("not-audited", message, str(folder.trajectories)))
    if not policy.require_trajectories:
        return verdicts, findings
    findings = [
        replace(finding, severity=Severity.ERROR)
        if finding.rule == "unreadable-trajectory"
        else finding
        for finding in findings
    ]
    if runs < max(tasks, 1):
        found = f"{count(runs, 'readable trajectory', 'readable trajectories')}"
        message = (
            f"the policy wants a trajectory for each task, and there are {found} for {tasks:,}"
        )
        findings.append(
            refusal(
                "missing-trajectories", f"{message}; add them under `{TRAJECTORIES}/`", folder.path
            )
        )
    return verdicts, findings
