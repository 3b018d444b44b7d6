"""How often each interval holds the truth, and how far each estimate is from it."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from benchmarks.simulation.designs import Design, seeded
from harnesscard.stats import variances
from harnesscard.stats.anova import anova_by_task
from harnesscard.stats.mixed import fit_mixed
from harnesscard.stats.paired import paired_tests
from harnesscard.stats.scores import score_interval
from harnesscard.stats.variance_intervals import variance_interval
from harnesscard.stats.variance_ratio import ratio_interval

PROJECTIONS = {
    "hv": variances.across_harnesses,
    "mv": variances.across_models,
    "model": variances.model_effect,
    "harness": variances.harness_effect,
    "interaction": variances.interaction,
}


class Coverage(NamedTuple):
    """The share of intervals that held the truth, and their median width."""

    share: float
    width: float


class Bias(NamedTuple):
    """A true variance, the mean of its two estimates, and the corrected mean's standard error."""

    truth: float
    plain: float
    corrected: float
    error: float


class GridOutcome(NamedTuple):
    """What a design's draws showed. `false_interaction` is None where there is a real one."""

    coverage: dict[str, Coverage]
    bias: dict[str, Bias]
    wrong_verdict: float
    false_interaction: float | None


def coverage_of(intervals: np.ndarray, truth: np.ndarray | float) -> Coverage:
    """Judge intervals whose last axis is (low, high). One that is missing counts as a miss."""
    low, high = np.moveaxis(np.asarray(intervals, dtype=float), -1, 0)
    held = (low - 1e-9 <= truth) & (truth <= high + 1e-9)
    widths = np.where(np.isinf(high), np.inf, high) - np.where(np.isinf(low), 0, low)
    return Coverage(float(held.mean()), float(np.nanquantile(widths, 0.5, method="lower")))


def true_variances(truth: np.ndarray) -> dict[str, float]:
    """Apply the paper's definitions, without the projections under test."""
    model, harness = truth.mean(axis=1).var(), truth.mean(axis=0).var()
    found = {
        "hv": truth.var(axis=1).mean(),
        "mv": truth.var(axis=0).mean(),
        "model": model,
        "harness": harness,
        "interaction": truth.var() - model - harness,
    }
    return {name: round(float(value), 9) + 0.0 for name, value in found.items()}


def simulate_grid(design: Design, draws: int) -> GridOutcome:
    """Draw a design again and again, and set every interval against the truth."""
    random, truth = seeded(design.name), design.truth()
    seen = defaultdict(list)
    for _ in range(draws):
        for name, value in _one_draw(design.draw(random)).items():
            seen[name].append(value)

    true = true_variances(truth)
    first, second = np.triu_indices(design.models, 1)
    harness_means = truth.mean(axis=0)
    targets = {
        "score": truth.ravel(),
        "pair": (truth[first] - truth[second]).T,
        "gap": harness_means[0] - harness_means[-1],
        "hv": true["hv"],
        "mv": true["mv"],
    }
    if true["hv"] or true["mv"]:
        targets["ratio"] = true["hv"] / true["mv"] if true["mv"] else math.inf
    low, high = np.array(seen["ratio"]).T
    wrong = ((low > 1) & (true["hv"] <= true["mv"])) | ((high < 1) & (true["hv"] >= true["mv"]))
    bias = {}
    for name in PROJECTIONS:
        plain, corrected = np.array(seen[f"{name} estimates"]).T
        error = corrected.std(ddof=1) / math.sqrt(draws)
        bias[name] = Bias(true[name], plain.mean(), corrected.mean(), error)
    return GridOutcome(
        coverage={name: coverage_of(seen[name], target) for name, target in targets.items()},
        bias=bias,
        wrong_verdict=float(wrong.mean()),
        false_interaction=None if true["interaction"] else float(np.mean(seen["significant"])),
    )


def _one_draw(task_means: np.ndarray) -> dict:
    sample = variances.summarize(task_means)
    forms = {name: variances.form(sample, project) for name, project in PROJECTIONS.items()}
    pairs = [paired_tests(rows) for rows in task_means.T]
    gap = paired_tests(task_means.mean(axis=1).T[[0, -1]])
    none = (math.nan, math.nan)
    p = anova_by_task(task_means, forms["interaction"]).p
    return {
        "score": [score_interval(cell) for cell in task_means.reshape(len(task_means), -1).T],
        "pair": [np.column_stack([tests.low, tests.high]) for tests in pairs],
        "gap": (gap.low[0], gap.high[0]),
        "hv": variance_interval(forms["hv"]) or none,
        "mv": variance_interval(forms["mv"]) or none,
        "ratio": ratio_interval(forms["hv"], forms["mv"]) or none,
        "significant": p is not None and p < 0.05,
        **{f"{name} estimates": (form.value, form.corrected) for name, form in forms.items()},
    }


class Leaderboard(NamedTuple):
    """A sparse grid of normal scores, with the standard deviations of their three parts."""

    name: str
    models: int
    harnesses: int
    cells: int
    model_sd: float
    harness_sd: float
    residual_sd: float

    def layout(self, random: np.random.Generator) -> np.ndarray:
        """Fill a cell in every row and column, then others, mostly under popular harnesses."""
        filled = np.zeros((self.models, self.harnesses), dtype=bool)
        steps = np.arange(max(filled.shape))
        filled[steps % self.models, steps % self.harnesses] = True
        weights = (~filled / np.arange(1, self.harnesses + 1)).ravel()
        more = self.cells - filled.sum()
        filled.flat[random.choice(filled.size, more, False, weights / weights.sum())] = True
        return filled


LEADERBOARDS = [
    Leaderboard("A real leaderboard's size", 36, 27, 108, 14, 4, 4),
    Leaderboard("Similar models", 10, 6, 28, 2, 6, 3),
    Leaderboard("No effect at all", 10, 6, 28, 0, 0, 3),
    Leaderboard("One missing cell", 3, 3, 8, 5, 5, 2),
]


def simulate_leaderboard(board: Leaderboard, draws: int) -> Coverage:
    """Set each model's adjusted score against its true score under the average harness."""
    random = seeded(board.name)
    filled = board.layout(random)
    intervals, truths = [], []
    for _ in range(draws):
        models = random.normal(50, board.model_sd, (board.models, 1))
        expected = models + random.normal(0, board.harness_sd, board.harnesses)
        fit = fit_mixed(np.where(filled, random.normal(expected, board.residual_sd), np.nan))
        intervals.append(np.column_stack([fit.low, fit.high]))
        truths.append(np.clip(expected.mean(axis=1), 0, 100))
    return coverage_of(np.array(intervals), np.array(truths))
