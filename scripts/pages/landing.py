"""The landing page's plot of the paper's experiment. It is HTML, so its text fits any screen."""

import csv
from collections import defaultdict
from math import ceil, floor
from pathlib import Path
from statistics import mean

import harnesscard
from scripts.pages.markup import fill

_TICK = 5


def experiment(root: Path) -> str:
    table = root / "examples" / "paper" / "runs.csv"
    runs: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader(table.read_text(encoding="utf-8").splitlines()):
        runs[row["card"]][row["model"]].append(float(row["score"]))
    scores = {
        harnesscard.load(table.parent / card).get("/about/title"): {
            model: mean(values) for model, values in models.items()
        }
        for card, models in runs.items()
    }
    every = [score for models in scores.values() for score in models.values()]
    low, high = _TICK * floor(min(every) / _TICK), _TICK * ceil(max(every) / _TICK)
    return fill(
        "experiment.html",
        scores=scores,
        ticks=range(low, high + 1, _TICK),
        place=lambda score: f"left: {(score - low) / (high - low):.1%}",
    )
