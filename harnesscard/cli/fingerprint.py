"""`harnesscard fingerprint`."""

from pathlib import Path

import click

from harnesscard.card.loading import load
from harnesscard.cli.output import emit, emit_json, format_option, output_option
from harnesscard.errors import CardError
from harnesscard.findings import Finding
from harnesscard.text import printable


@click.command("fingerprint")
@click.argument(
    "paths", metavar="CARD...", nargs=-1, required=True, type=click.Path(readable=False)
)
@format_option("text", "json")
@output_option
def command(paths: tuple[str, ...], format_name: str, output: Path | None) -> None:
    """Print the fingerprints of cards.

    Equal fingerprints mean equal claims. Order, formatting, `about` and `notes` do not count.
    """
    cards: list[dict[str, str]] = []
    findings: list[Finding] = []
    for path in paths:
        try:
            cards.append({"file": path, "fingerprint": load(path).fingerprint})
        except CardError as error:
            findings += error.findings
    if findings:
        raise CardError(findings)
    if format_name == "json":
        emit_json({"cards": cards}, output)
    else:
        emit("\n".join(f"{c['fingerprint']}  {printable(c['file'])}" for c in cards), output)
