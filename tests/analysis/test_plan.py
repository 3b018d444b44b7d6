import json

import numpy as np
import pytest

from benchmarks.simulation.designs import Design
from benchmarks.simulation.power import as_results
from harnesscard.analysis.pilot import from_pilot
from tests.analysis.building import cell, grid, write_table
from tests.support import FIXTURES

STATED = ("--between", 1009, "--within", 1981)


@pytest.fixture
def plan(cli):
    return lambda *arguments: json.loads(cli("plan", *arguments, "--format", "json").stdout)


@pytest.fixture
def pilot(tmp_path):
    return lambda rows: write_table(tmp_path / "pilot.csv", rows)


def test_it_solves_for_whichever_is_left_out(plan):
    # (1.960 + 0.842)² · (1009 + 1981/5) / 5² is 441.2.
    assert plan(*STATED, "--gap", 5, "--trials", 5)["tasks"] == 442
    assert plan(*STATED, "--gap", 5, "--tasks", 442)["trials"] == 5
    assert plan(*STATED, "--tasks", 88, "--trials", 5)["gap"] == pytest.approx(11.195, abs=1e-3)
    found = plan(*STATED, "--gap", 5, "--tasks", 88, "--trials", 5)
    assert (found["power"], found["alpha"]) == pytest.approx((0.239, 0.05), abs=1e-3)
    # (2.576 + 1.282)² · 1405.2 / 25 is 836.3.
    assert plan(*STATED, "--gap", 5, "--trials", 5, "--power", 0.9, "--alpha", 0.01)["tasks"] == 837


def test_trials_cannot_make_up_for_too_few_tasks(plan):
    found = plan(*STATED, "--gap", 5, "--tasks", 88, "--power", 0.8)
    assert found["trials"] is None
    assert "cannot detect" in found["summary"]
    found = plan(*STATED, "--gap", 5, "--tasks", 88)
    assert (found["solved_for"], found["findings"][0]["rule"]) == ("power", "small-sample")


def test_five_single_trials_can_detect_no_gap(plan):
    assert plan("--tasks", 5)["gap"] is None


def test_with_no_pilot_the_plan_is_cautious_and_says_so(plan):
    found = plan("--gap", 5, "--trials", 2, "--score", 20)
    # (1.960 + 0.842)² · 2 · 20 · 80 / 25 is 1004.7.
    assert found["tasks"] == 1005
    assert "cautious" in found["basis"]


def test_a_pilots_noise_is_split_as_on_paper(plan, pilot):
    # Differences of 100, 50, 0 and −50 have a variance of 12500/3. Each model varies by 5000
    # within one task of the four, so W is 2500 and B is 12500/3 − 2500/2.
    rows = cell("a", "h", [[1, 1], [1, 0], [0, 0], [0, 0]])
    found = plan(pilot(rows + cell("b", "h", [[0, 0], [0, 0], [0, 0], [0, 1]])), "--gap", 10)
    assert (found["between"], found["within"]) == pytest.approx((12500 / 3 - 1250, 2500))
    assert found["trials"] == 2
    assert [one["rule"] for one in found["findings"]] == ["small-sample"]


def test_a_pilot_with_single_trials_cannot_speak_for_more(plan, pilot, cli):
    path = pilot(grid([[0.4], [0.5]], trials=1))
    found = plan(path, "--gap", 5)
    assert (found["trials"], found["between"], len(found["designs"])) == (1, None, 1)
    refused = cli("plan", path, "--gap", 5, "--trials", 3)
    assert refused.exit_code == 2
    assert "one trial of each task" in refused.stderr


@pytest.mark.parametrize("trials", [1, 3, 10])
def test_a_pilots_stated_error_is_the_spread_among_pilots(trials):
    design, random = Design("", 2, 1, 150, 3, model=0.5), np.random.default_rng(0)
    pilots = [from_pilot(as_results(design.draw(random), 3)) for _ in range(300)]
    variances = np.array([one.noise.between + one.noise.within / trials for one in pilots])
    stated = variances * [one.relative_error(trials) for one in pilots]
    # Holding B at 0 or above narrows the spread, so the stated error may be a little larger.
    assert 0.85 < stated.mean() / variances.std() < 1.35


def test_model_and_harness_choose_the_pair(plan, pilot):
    path = pilot(grid([[0.4, 0.5], [0.5, 0.6]]))
    assert "2 pairs, averaged" in plan(path)["basis"]
    assert "a under h1 against b under h1" in plan(path, "--harness", "h1")["basis"]
    assert "b under h0 against b under h1" in plan(path, "--model", "b")["basis"]


def test_the_text_leads_with_the_answer(cli):
    lines = cli("plan", *STATED, "--gap", 5, "--trials", 5).stdout.splitlines()
    assert "takes 442 tasks with 5 trials each" in lines[0]
    assert ["5", "442", "2,210"] in [line.split() for line in lines]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "give `--gap`"),
        (("--gap", "nan"), "not a number"),
        (("--gap", 5, "--power", 80), "--power"),
        (("--gap", 5, "--power", 0.01), "chance"),
        (("--gap", 5, "--between", 100), "go together"),
        (("--gap", 5, "--between", 0, "--within", 0), "points²"),
        (("--gap", 5, "--score", 30, *STATED), "only one"),
        (("--gap", 5, "--model", "a"), "none was given"),
        (("--gap", 5, "--tasks", 50, "--trials", 2, "--power", 0.8), "nothing is left"),
        ((FIXTURES / "paper_runs.csv",), "per-task scores"),
        ((FIXTURES / "paper_runs.csv", "--model", "GPT-5.5"), "did you mean `GPT-5.4`"),
    ],
)
def test_a_question_without_an_answer_names_its_cause(cli, arguments, cause):
    result = cli("plan", *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_a_pilot_with_no_noise_is_refused(cli, pilot):
    result = cli("plan", pilot(cell("a", "h", [0] * 20) + cell("b", "h", [0] * 20)))
    assert result.exit_code == 2
    assert "no noise" in result.stderr
