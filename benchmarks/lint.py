"""Lint's CPU time beside check-jsonschema's, with the same schema and the same cards."""

import sys
import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks.common import ROOT, compare, machine, program, publish

SCHEMA = ROOT / "schemas" / "1.0" / "card.schema.json"
CARD = ROOT / "tests" / "fixtures" / "card.yaml"
# The number of cards, the rounds, and the most that lint may take of the other's time.
CASES = ((1, 8, 0.35), (1000, 4, 0.10))


def write_cards(folder: Path, number: int) -> list[Path]:
    """Write cards that all differ, so that no cache can answer for another."""
    paths = [folder / f"card-{index}.yaml" for index in range(number)]
    for index, path in enumerate(paths):
        path.write_text(CARD.read_text().replace("max_steps: 250", f"max_steps: {index + 1}"))
    return paths


def main() -> None:
    rows, missed = [], False
    for number, rounds, target in CASES:
        with tempfile.TemporaryDirectory() as folder:
            cards = write_cards(Path(folder), number)
            lint = [program("harnesscard"), "lint", *cards]
            check = [program("check-jsonschema"), "--schemafile", SCHEMA, *cards]
            # A shared machine's speed drifts. The long command averages that out, and the short
            # one needs more turns around it to do the same.
            costs = compare([lint, lint, check, lint, lint], rounds, summary=fmean)
        theirs = costs.pop(2).cpu_seconds
        ours = fmean(cost.cpu_seconds for cost in costs)
        missed |= ours / theirs > target
        times = f"{ours:.2f} s | {theirs:.2f} s"
        rows.append(f"| {number:,} | {times} | **{ours / theirs:.2f}** | {target:.2f} |")
    table = [
        "| Cards | `harnesscard lint` | check-jsonschema | Ratio | Target |",
        "|--:|--:|--:|--:|--:|",
        *rows,
        "",
        "Mean CPU time of the whole command, start-up included, on valid cards that disclose all "
        f"43 core fields. Both use the same schema. `python -m benchmarks.lint`, on {machine()}.",
    ]
    publish("docs/performance.md", "lint", "\n".join(table))
    if missed:
        sys.exit("lint missed its target")


if __name__ == "__main__":
    main()
