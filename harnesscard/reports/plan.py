"""A plan, as terminal text."""

from harnesscard.analysis.planning import Plan
from harnesscard.reports.findings import findings_text
from harnesscard.reports.spans import Span, to_text
from harnesscard.reports.tables import Table


def plan_text(plan: Plan, colour: bool = False) -> str:
    """Return the answer, what it rests on, the other designs that would do, and the cautions."""
    basis = to_text(plan.basis)
    if plan.between is not None and plan.within is not None:
        basis += (
            f"\nA paired difference varies by {plan.between:,.0f} points² between tasks "
            f"and by {plan.within:,.0f} between trials."
        )
    parts = [to_text(Span(plan.summary, "strong"), colour), basis]
    if plan.designs:
        rows = [
            [f"{number:,}" for number in (one.trials, one.tasks, one.trials * one.tasks)]
            for one in plan.designs
        ]
        table = Table(["Trials", "Tasks", "Attempts for each agent"], rows, numeric={0, 1, 2})
        title = f"Designs that detect this gap with {100 * plan.designs[0].power:.4g}% power:"
        parts.append(f"{title}\n{table.to_text(colour)}")
    if plan.findings:
        parts.append(findings_text(plan.findings, colour))
    return "\n\n".join(parts)
