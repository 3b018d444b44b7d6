import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import AnovaRM, anova_lm

from harnesscard.stats import variances
from harnesscard.stats.anova import anova_by_run, anova_by_task
from harnesscard.stats.variance_intervals import variance_interval
from harnesscard.stats.variance_ratio import ratio_interval

SHAPES = [(30, 2, 2), (40, 3, 4), (11, 5, 4)]


def scores(shape, model_sd=6, harness_sd=6):
    random = np.random.default_rng(shape)
    tasks, models, harnesses = shape
    effects = random.normal(0, model_sd, (models, 1)) + random.normal(0, harness_sd, harnesses)
    noise = random.normal(0, 1, shape) * random.uniform(3, 15, (models, harnesses))
    return 50 + effects + random.normal(0, 8, (tasks, 1, 1)) + noise


def matrices(models, harnesses):
    """Write each variance's Q in full."""
    mean_m, mean_h = np.full((models,) * 2, 1 / models), np.full((harnesses,) * 2, 1 / harnesses)
    centre_m, centre_h = np.eye(models) - mean_m, np.eye(harnesses) - mean_h
    factors = {
        variances.across_harnesses: (np.eye(models), centre_h),
        variances.across_models: (centre_m, np.eye(harnesses)),
        variances.model_effect: (centre_m, mean_h),
        variances.harness_effect: (mean_m, centre_h),
        variances.interaction: (centre_m, centre_h),
    }
    return {project: np.kron(*pair) / (models * harnesses) for project, pair in factors.items()}


def form(task_means, project):
    return variances.form(variances.summarize(task_means), project)


def long_frame(task_means):
    task, model, harness = np.indices(task_means.shape).reshape(3, -1)
    return pd.DataFrame({"t": task, "m": model, "h": harness, "y": task_means.ravel()})


@pytest.mark.parametrize("shape", SHAPES)
def test_projections_equal_the_quadratic_forms_written_in_full(shape):
    data = scores(shape)
    flat = data.reshape(len(data), -1)
    mean, covariance = flat.mean(axis=0), np.cov(flat.T) / len(data)
    for project, q in matrices(*shape[1:]).items():
        found = form(data, project)
        assert found.value == pytest.approx(mean @ q @ mean)
        assert found.corrected == pytest.approx(mean @ q @ mean - np.trace(q @ covariance))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("model_sd", "harness_sd"), [(6, 6), (1, 9), (9, 1), (1.5, 1.5)])
def test_the_ratio_interval_encloses_what_a_search_keeps(shape, model_sd, harness_sd):
    data = scores(shape, model_sd, harness_sd)
    flat = data.reshape(len(data), -1)
    mean, covariance = flat.mean(axis=0), np.cov(flat.T) / len(data)
    top, bottom, *_ = matrices(*shape[1:]).values()
    hv, mv = (max(mean @ q @ mean - np.trace(q @ covariance), 0) for q in (top, bottom))
    kept = []
    for ratio in [0, *np.geomspace(1e-5, 1e5, 1500)]:
        q = top - ratio * bottom
        square = np.trace(q @ covariance @ q @ covariance)
        variance = 4 * max(mean @ q @ covariance @ q @ mean - square, 0) + 2 * square
        way = covariance @ q @ mean
        variance += max(-4 * (hv - ratio * mv) * (way @ q @ way) / (mean @ q @ way), 0)
        if abs(hv - ratio * mv) <= 1.96 * math.sqrt(variance):
            kept.append(math.inf if ratio > 99_999 else ratio)
    forms = form(data, variances.across_harnesses), form(data, variances.across_models)
    assert ratio_interval(*forms) == pytest.approx((kept[0], kept[-1]), rel=0.02)


def test_for_one_clear_gap_the_variance_interval_is_the_square_of_the_t_interval():
    data = scores((25, 1, 2)) + np.array([0, 40])
    gap = stats.ttest_rel(data[:, 0, 1], data[:, 0, 0]).confidence_interval()
    found = variance_interval(form(data, variances.across_harnesses))
    assert found == pytest.approx((gap.low**2 / 4, gap.high**2 / 4), rel=0.02)


def test_an_effect_of_exactly_0_still_has_an_upper_end():
    data = scores((40, 3, 3))
    low, high = variance_interval(form(data - data.mean(axis=0), variances.across_models))
    assert low == 0 < high


def test_intervals_do_not_depend_on_the_order_of_tasks_models_or_harnesses():
    data = scores((40, 3, 4))
    both = (form(one, variances.across_models) for one in (data, data[::-1, ::-1, ::-1]))
    first, second = map(variance_interval, both)
    assert first == pytest.approx(second, rel=1e-9)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_anova_by_task_agrees_with_statsmodels(shape):
    data = scores(shape)
    expected = AnovaRM(long_frame(data), "y", "t", within=["m", "h"]).fit().anova_table.loc["m:h"]
    f, freedom = expected["F Value"], (expected["Num DF"], expected["Den DF"])
    q = matrices(*shape[1:])[variances.interaction]
    roots = np.linalg.eigvalsh(q @ np.cov(data.reshape(len(data), -1).T) @ q)
    epsilon = roots.sum() ** 2 / (freedom[0] * np.sum(roots**2))
    found = anova_by_task(data, form(data, variances.interaction))
    assert (found.f, *found.freedom) == pytest.approx((f, *freedom))
    assert found.partial_eta_squared == pytest.approx(f / (f + freedom[1] / freedom[0]))
    assert found.p == pytest.approx(stats.f.sf(f, epsilon * freedom[0], epsilon * freedom[1]))


@pytest.mark.parametrize("dropped", [0, 7])
def test_the_anova_by_run_agrees_with_statsmodels_with_equal_and_unequal_runs(dropped):
    frame = long_frame(scores((3, 3, 4)))[dropped:]
    table = anova_lm(ols("y ~ C(m) * C(h)", frame).fit(), typ=2)
    effect, error = table.loc["C(m):C(h)"], table.loc["Residual"]
    runs = [[cell.y.to_numpy() for _, cell in row.groupby("h")] for _, row in frame.groupby("m")]
    found = anova_by_run(runs)
    assert (found.f, found.p) == pytest.approx((effect.F, effect["PR(>F)"]))
    assert found.freedom == (effect.df, error.df)
    eta = effect.sum_sq / (effect.sum_sq + error.sum_sq)
    assert found.partial_eta_squared == pytest.approx(eta)
