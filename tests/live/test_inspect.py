"""Fresh logs of the real Inspect, through draft, tag and analyze."""

import json
from pathlib import Path

import pytest

import harnesscard
from tests.native.support import analysis


@pytest.fixture(scope="module")
def runs(run_tool, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inspect")
    printed = run_tool(Path(__file__).with_name("inspect_task.py"), cwd=folder)
    runs = json.loads(printed.splitlines()[-1])
    return {name: {**run, "log": folder / run["log"]} for name, run in runs.items()}


def scores(report):
    return {cell["model"]: cell["score"] for cell in report["cells"]}


def test_a_folder_of_logs_is_one_harness_with_no_preparation(cli, runs):
    report = analysis(cli, runs["strong"]["log"].parent)
    assert len({cell["fingerprint"] for cell in report["cells"]} - {None}) == 1
    assert len(report["pairs"]) == 1
    assert scores(report) == pytest.approx({"mockllm/strong": 500 / 6, "mockllm/weak": 50})
    assert runs["strong"]["includes"] == pytest.approx(5 / 6)


def test_dropping_errors_gives_inspects_own_figure(cli, runs):
    report = analysis(cli, runs["weak"]["log"], "--errors", "drop")
    assert scores(report) == pytest.approx({"mockllm/weak": 100 * runs["weak"]["includes"]})
    assert runs["weak"]["includes"] == pytest.approx(3 / 5)


def test_another_limit_is_another_harness(cli, runs):
    report = analysis(cli, runs["strong"]["log"], runs["limited"]["log"])
    assert report["harness_status"] == "mixed"
    assert report["pairs"] == []


def test_a_key_of_a_score_under_another_reducer_gives_both_figures(cli, runs):
    log = runs["parts"]["log"]
    assert "`parts.right` and `parts.answered`" in cli("analyze", log).stderr
    report = analysis(cli, log, "--scorer", "right")
    assert scores(report) == pytest.approx({"mockllm/strong": 500 / 12})
    (note,) = (f["message"] for f in report["findings"] if f["rule"] == "headline-differs")
    assert f"{100 * runs['parts']['right']:.2f}" in note
    assert "`max`" in note


def test_draft_then_tag_then_analyze(cli, runs, tmp_path):
    path = tmp_path / "card.yaml"
    assert cli("draft", runs["strong"]["log"], "-o", path).exit_code == 0
    assert cli("lint", path).exit_code == 0
    card = harnesscard.load(path)
    assert card.get("/execution/max_messages") == 20
    tagged = [tmp_path / "strong.json", tmp_path / "weak.json"]
    for file in tagged:
        assert cli("tag", runs[file.stem]["log"], "--card", path, "-o", file).exit_code == 0
    report = analysis(cli, *tagged)
    assert {cell["fingerprint"] for cell in report["cells"]} == {card.fingerprint}
    assert abs(report["pairs"][0]["difference"]) == pytest.approx(100 / 3)
