"""Small invented results, and their reports."""

from harnesscard.analysis.protocols import analyze
from harnesscard.analysis.reading import read_results
from harnesscard.reports.analysis.layout import lay_out
from tests.support import ROOT

PAPER = ROOT / "examples" / "paper" / "runs.csv"
SIMULATED = ROOT / "examples" / "simulated" / "trials.csv"
AWKWARD = ["<script>alert(1)</script>", r"$x_$ \frac & 100% #0072b2", "_a | *b* 通义 \x1b[31m"]


def solved(counts, tasks=40):
    """Return rows in which each (model, harness) solves its first so many tasks, or has None."""
    return [
        {
            "model": model,
            "harness": harness,
            "task": f"t{task}",
            "score": None if number is None else int(task < number),
        }
        for (model, harness), number in counts.items()
        for task in range(tasks)
    ]


def grid(models, harnesses, tasks=12):
    """Return a complete grid of uneven scores."""
    counts = {
        (model, harness): (3 * row + 5 * column + row * column) % tasks
        for row, model in enumerate(models)
        for column, harness in enumerate(harnesses)
    }
    return solved(counts, tasks)


def numbered(stem, number):
    return [f"{stem}-{at:03}" for at in range(number)]


def report(source, **options):
    return lay_out(analyze(read_results(source), **options))


def plot(source, name):
    return next(one for one in report(source).plots() if one.name == name)


def words(text):
    """Return each line of a text with single spaces between its words."""
    return [" ".join(line.split()) for line in text.splitlines()]
