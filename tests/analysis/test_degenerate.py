import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.analysis.building import cell, grid, run, said, solves


def square(scores):
    return [row for m in "ab" for h in "xy" for row in cell(m, h, scores(m, h))]


def test_one_model_gives_the_harness_gap_and_no_ratio():
    found = run(cell("a", "x", solves(10, 50)) + cell("a", "y", solves(30, 50)))
    assert (found.protocol, found.mv, found.ratio) == ("sparse", None, None)
    assert "a gap of 40.0 points" in found.summary
    assert said(found, "not-estimable")


def test_one_harness_has_no_factorial_figures():
    found = run(grid([[0.3], [0.6]]), protocol="factorial")
    assert (found.hv, found.mixed_model, len(found.pairs)) == (None, None, 1)
    assert found.summary.startswith("With one harness")


def test_one_task_gives_plain_figures_and_no_inference():
    found = run(square(lambda _, harness: [[1, 1, int(harness == "x"), 0]]))
    assert (found.hv.value, found.hv.corrected, found.verdict) == (12.5**2, None, "cannot_tell")
    assert {(one.interval, one.rank) for one in found.cells} == {(None, None)}
    assert {pair.p for pair in found.pairs} == {None}
    assert "only 1 task" in said(found, "small-sample")


@pytest.mark.parametrize("tasks", [9, 10])
def test_variance_intervals_start_at_ten_tasks(tasks):
    found = run(grid([[0.3, 0.7], [0.4, 0.6]], tasks=tasks))
    assert found.hv.corrected is not None
    assert (found.hv.interval is None) == (found.ratio.interval is None) == (tasks < 10)


@pytest.mark.parametrize("score", [0, 1, 0.3])
def test_the_same_score_everywhere_tells_nothing_and_claims_no_certainty(score):
    found = run(square(lambda *_: [score] * 30))
    assert (found.hv.value, found.hv.interval, found.verdict) == (0, None, "cannot_tell")
    assert set(found.ratio.to_dict().values()) == {found.partial_eta_squared} == {None}
    assert all(0 <= one.interval[0] < one.interval[1] <= 100 for one in found.cells)
    assert {pair.p for pair in found.pairs} == {1}
    assert "MV is 0" in said(found, "not-estimable")


@pytest.mark.parametrize(("factor", "verdict"), [(0, "model"), (1, "harness")])
@pytest.mark.parametrize("solved", [(10, 60), (0, 80)])
def test_a_factor_that_changes_no_task_at_all_loses(factor, verdict, solved):
    found = run(square(lambda *names: solves(solved[names[factor] in "by"], 80)))
    assert (found.verdict, found.ratio.interval) == (verdict, None)
    assert "the ratio" in said(found, "not-estimable")


@pytest.mark.parametrize("solved", range(25, 80, 6))
def test_one_odd_cell_in_a_square_favours_neither_factor(solved):
    found = run(square(lambda *names: solves(solved if names == ("b", "y") else 7, 80)))
    assert (found.ratio.value, found.verdict) == (1, "cannot_tell")


def test_a_few_differing_tasks_do_not_decide_even_where_models_are_identical():
    assert run(square(lambda _, h: solves(40 + 4 * (h == "y"), 80))).verdict == "cannot_tell"


def test_cells_with_no_task_in_common_are_not_compared():
    rows = [cell(m, h, [1, 0, 1], 3 * (m == "b")) for m in "ab" for h in "xy"]
    found = run([row for own in rows for row in own])
    assert (found.hv, found.verdict) == (None, "cannot_tell")
    assert {pair.difference for pair in found.pairs} == {None}


def test_with_unequal_trials_each_task_counts_once():
    found = run(cell("a", "h", [[1] * 9, [0], [0.5, 0]]))
    assert found.cells[0].score == pytest.approx(125 / 3)
    assert "from 1 to 9 trials" in said(found, "unequal-trials")


def test_scores_near_the_floor_get_a_caution():
    found = run(cell("a", "h", [[1, 0, 0]] * 3 + [[0, 0, 0]] * 47))
    assert "floor" in said(found, "small-sample")


def test_nothing_scored_gives_no_figure():
    found = run(square(lambda *_: [None] * 12))
    assert {one.score for one in found.cells} == {None}
    assert found.summary.startswith("Nothing can be compared")


@st.composite
def ragged_rows(draw):
    chance = random.Random(draw(st.integers(0, 10**6)))
    values = draw(st.sampled_from([[0], [0, 1], [0, 1, None], [0.1, 0.2, 0.3, 0.7], [None, 1]]))
    tasks, gaps = draw(st.sampled_from([0, 1, 2, 12])), draw(st.sampled_from([0, 0, 0.3]))
    models, harnesses = "abcd"[: draw(st.integers(1, 4))], "xyz"[: draw(st.integers(1, 3))]
    rows = [
        {"model": m, "harness": h, "score": chance.choice(values)}
        | ({"task": f"t{task}", "trial": trial} if tasks else {"run": trial})
        for m in models
        for h in harnesses
        if (m, h) == ("a", "x") or chance.random() >= gaps
        for task in range(tasks or 1)
        if task == 0 or chance.random() >= gaps / 5
        for trial in range(chance.randint(1, 3))
    ]
    return rows, chance.sample(rows, len(rows))


@settings(max_examples=80)
@given(
    ragged_rows(), st.sampled_from([None, "locked", "factorial"]), st.sampled_from(["zero", "drop"])
)
def test_any_data_give_clean_json_whatever_the_order_of_rows(both, protocol, errors):
    first, second = (run(rows, protocol=protocol, errors=errors).to_dict() for rows in both)
    # The reader's findings name rows by their number.
    del first["findings"], second["findings"]
    assert json.dumps(first, allow_nan=False) == json.dumps(second, allow_nan=False)
    assert not {"nan", "inf", "None"} & set(first["summary"].replace(",", " ").split())
    for one in first["cells"]:
        if one["interval"]:
            assert 0 <= one["interval"][0] <= one["score"] <= one["interval"][1] <= 100
    for pair in first["pairs"]:
        if pair["interval"]:
            assert (pair["interval"][0] > 0) == (pair["p"] < 0.05)
