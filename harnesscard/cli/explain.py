"""`harnesscard explain`."""

from pathlib import Path

import click

from harnesscard.cli.output import emit, output_option
from harnesscard.reports.explanations import explain


@click.command("explain")
@click.argument("topic", metavar="[RULE-OR-POINTER]", required=False)
@output_option
def command(topic: str | None, output: Path | None) -> None:
    """Describe a rule or a field.

    Name a field by its pointer, `/execution/max_steps`, or by its key, `max_steps`. A word that
    many fields share, such as `per_task`, is defined too. With no argument, list the card's
    sections and lint's rules.
    """
    emit(explain(topic), output)
