"""Write the simulated results of 4 invented models under 3 invented harnesses.

Run `python generate.py`. The seed is fixed, so the files come out the same each time.
"""

import csv
import itertools
import math
import random
from pathlib import Path
from statistics import NormalDist

SEED, TASKS, TRIALS = 1, 100, 3

# The true effects, in logits, and what an attempt costs. `bronze` gains most from being checked.
HARNESSES = ("basic", "checked", "managed")
EFFECTS = {
    "amber": (-0.2, 0.3, 1.5),
    "bronze": (-1.0, 1.0, 1.1),
    "coral": (-0.5, 0.4, 1.4),
    "denim": (-1.0, 0.0, 0.8),
}
MODEL_COST = {"amber": 0.9, "bronze": 0.5, "coral": 0.6, "denim": 0.2}
HARNESS_COST = {"basic": 1.0, "checked": 1.3, "managed": 1.1}
# Standard deviations, in logits: of tasks, and of a task's fit with a model or a harness.
TASK_SPREAD, FIT_SPREAD = 2.0, 0.5
CRASH_RATE = 0.002

# `checked` differs from `basic` in one layer, and `managed` from `checked` in two more.
CHECKS = {
    "anomaly_detection: none": "anomaly_detection: [action_loop]",
    "final_validation: none": "final_validation: [non_empty]",
}
MANAGEMENT = {
    "error_format: raw": "error_format: structured",
    "compaction: none": "compaction: {strategies: [truncate]}",
}

# The two harnesses of ../trajectories, and the chance that each solves a task.
TRACED = {"keep-all": 0.75, "summarise": 0.4}
TRACED_TASKS = 12
SUMMARIES = {"compaction: none": "compaction: {strategies: [summarize]}"}


def write_cards(basic: str, folder: Path) -> None:
    derived = {"checked": CHECKS, "managed": CHECKS | MANAGEMENT}
    version = {'version: "1.0"': 'version: "1"'}
    derived |= {"keep-all": version, "summarise": version | SUMMARIES}
    for name, changes in derived.items():
        text = basic.partition("\n")[2].replace("name: basic", f"name: {name}")
        for old, new in changes.items():
            text = text.replace(old, new)
        header = "# An invented harness, for simulated results. Written by generate.py.\n"
        (folder / f"{name}.yaml").write_text(header + text, encoding="utf-8", newline="")


def attempts():
    # Python promises the same sequence on every version only for `random()`.
    uniform = random.Random(SEED).random

    def normal(spread: float) -> float:
        return NormalDist(0, spread).inv_cdf(uniform())

    for task in range(1, TASKS + 1):
        ease = normal(TASK_SPREAD)
        fit = {name: normal(FIT_SPREAD) for name in (*EFFECTS, *HARNESSES)}
        for model, harness, trial in itertools.product(EFFECTS, HARNESSES, range(1, TRIALS + 1)):
            logit = EFFECTS[model][HARNESSES.index(harness)] + ease + fit[model] + fit[harness]
            crashed = uniform() < CRASH_RATE
            passed = uniform() < 1 / (1 + math.exp(-logit))
            cost = MODEL_COST[model] * HARNESS_COST[harness] * math.exp(normal(0.4))
            yield {
                "benchmark": "simulated",
                "model": model,
                "card": f"cards/{harness}.yaml",
                "task": f"t{task:03}",
                "trial": trial,
                "score": "" if crashed else int(passed),
                "error": "sandbox crashed" if crashed else "",
                "cost": f"{cost:.2f}",
            }


def traced_attempts():
    uniform = random.Random(SEED).random
    for task in range(1, TRACED_TASKS + 1):
        difficulty = uniform()
        for harness, chance in TRACED.items():
            yield {
                "model": "simulated-model",
                "card": f"cards/{harness}.yaml",
                "task": f"task-{task:02}",
                "score": int(difficulty < chance),
            }


def write_table(rows: list[dict], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main(folder: Path) -> None:
    basic = (folder / "cards" / "basic.yaml").read_text(encoding="utf-8")
    write_cards(basic, folder / "cards")
    write_table(list(attempts()), folder / "trials.csv")
    write_table(list(traced_attempts()), folder / "traced.csv")


if __name__ == "__main__":
    main(Path(__file__).parent)
