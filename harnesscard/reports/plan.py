"""A plan, as terminal text."""

from harnesscard.analysis.planning import Design, Plan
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
        parts.append(_designs(plan.designs, colour))
    if plan.findings:
        parts.append(findings_text(plan.findings, colour))
    return "\n\n".join(parts)


def _designs(designs: list[Design], colour: bool) -> str:
    headers = ["Trials", "Tasks", "Attempts for each agent"]
    rows = [[f"{one.trials:,}", f"{one.tasks:,}", f"{one.trials * one.tasks:,}"] for one in designs]
    note = ""
    if designs[0].tasks_error is not None:
        headers.insert(2, "±")
        for row, one in zip(rows, designs, strict=True):
            row.insert(2, f"{one.tasks_error:,}")
        note = "\n± is one standard error in the tasks, from the pilot's own sampling."
    table = Table(headers, rows, numeric=range(len(headers))).to_text(colour)
    return f"Designs that detect this gap with {100 * designs[0].power:.4g}% power:\n{table}{note}"
