"""A small simulated table, and what must come of it however it is saved."""

import csv
import io

from harnesscard.analysis import read_results

HEADER = ["model", "harness", "task", "trial", "score", "cost"]
ROWS = [
    ["Modèle A", "h one", "001", 1, 0.5, 1234.5],
    ["Modèle A", "h one", "001", 2, 1, 0.25],
    ["Modèle A", "h one", "010", 1, 0, 0.25],
    ["B", "h one", "001", 1, 0.25, 0.5],
    ["B", "h one", "010", 1, 1, 3],
]
# Tasks; then each cell's attempts, sums of scores and cost.
CLEAN = (
    ("001", "010"),
    {
        ("B", "h one"): ([1, 1], [0.25, 1], 3.5),
        ("Modèle A", "h one"): ([2, 1], [1.5, 0], 1235),
    },
)


def as_csv(rows=ROWS, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows([header, *rows])
    return text.getvalue()


def outline(results):
    return results.tasks, {
        (cell.model, cell.harness): (
            cell.sums.attempts.tolist(),
            cell.sums.scores.tolist(),
            cell.cost,
        )
        for cell in results.cells
    }


def run_scores(results):
    return {(cell.model, cell.harness): cell.run_scores for cell in results.cells}


def rules(results):
    return [finding.rule for finding in results.findings]


def read_saved(folder, content, name="t.csv", **options):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_results(path, **options)
