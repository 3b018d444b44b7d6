"""The tools' real files give the figures that the tools, or their authors, report."""

import json

import pytest

from tests.native.support import analysis

HARBOR, TOY = "harbor/generated", "inspect/generated"
GAIA = "every_eval_ever/hal-gaia_"
LITE = "swebench/run_report/zhikuncode-lite.results.json"
SUBSET = "swebench/run_report/agentless.lite_eval_20_no_test_patch.json"
DROP = ("--errors", "drop")


@pytest.mark.parametrize(
    ("name", "flags", "score", "their_figure"),
    [
        (LITE, (), 168 / 300, None),
        (SUBSET, (), 3 / 300, None),
        (SUBSET, DROP, 3 / 18, None),
        ("harbor/tb2_2025-12_claude-code.job.result.json", (), 0, None),
        (f"{HARBOR}/v0.25.0_job", (), 0.5, None),
        (f"{HARBOR}/v0.26.0_job", (), 0.5, "83.33"),
        (f"{HARBOR}/v0.25.0_job", DROP, 5 / 6, None),
        (f"{HARBOR}/v0.26.0_job/result.json", DROP, 5 / 6, "83.33"),
        (f"{HARBOR}/v0.26.0_multi_reward_job", ("--scorer", "correct"), 0.5, None),
        (f"{HARBOR}/v0.26.0_multi_reward_job", ("--scorer", "style"), 0.25, None),
        ("inspect/2025-02-11T15-18-04*.eval", (), 0.8, None),
        ("inspect/data_arc_qwen.json", (), 1 / 3, None),
        (f"{TOY}/toy_errors.json", ("--scorer", "match"), 4 / 12, "50"),
        (f"{TOY}/toy_zstd_errors.eval", ("--scorer", "match"), 4 / 12, "50"),
        (f"{TOY}/toy_zstd_errors.eval", ("--scorer", "match", *DROP), 0.5, "50"),
        (f"{TOY}/toy_errors.json", ("--scorer", "includes", *DROP), 0.7, "70"),
        (f"{GAIA}101c*.json", (), 0.6424, None),
        (f"{GAIA}2905*.json", (), 0.3576, None),
        ("every_eval_ever/98ea*.json", ("--where", "benchmark=IFEval"), 0.4486, None),
        ("every_eval_ever/generated", (), 1 / 3, None),
    ],
)
def test_score(cli, real_data, name, flags, score, their_figure):
    (path,) = (real_data / "results").glob(name)
    report = analysis(cli, path, *flags)
    assert [cell["score"] for cell in report["cells"]] == [pytest.approx(100 * score)]
    notes = [f["message"] for f in report["findings"] if f["rule"] == "headline-differs"]
    assert [f"reports {their_figure} " in note for note in notes] == [True] * bool(their_figure)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("swebench/submission/20260520_zhikuncode", "--tasks FILE"),
        (f"{HARBOR}/v0.26.0_multi_reward_job", "--scorer"),
        (f"{HARBOR}/v0.26.0_job/lock.json", "give the job's folder"),
        (f"{TOY}/toy_errors.json", "--scorer"),
        (f"{TOY}/toy_status_error.eval", "ended in an error"),
        ("inspect/2025-02-11T15-17-00*.eval", "has no scores"),
    ],
)
def test_refusal(cli, real_data, name, cause):
    (path,) = (real_data / "results").glob(name)
    result = cli("analyze", path)
    assert result.exit_code == 2
    assert str(path) in result.stderr
    assert cause in result.stderr


def test_a_submission_with_the_task_list_of_lite(cli, real_data, tmp_path):
    results = real_data / "results"
    tasks = tmp_path / "lite.txt"
    tasks.write_text("\n".join(json.loads((results / LITE).read_text())["submitted_ids"]))
    folder = results / "swebench/submission/20260520_zhikuncode"
    report = analysis(cli, folder, "--tasks", tasks, "--where", "benchmark=swe-bench-lite")
    assert report["cells"][0]["score"] == pytest.approx(100 * 139 / 300)


def test_the_summaries_of_harbor_0_25_and_0_26_alone_score_the_same(cli, real_data, tmp_path):
    for version in ("v0.25.0", "v0.26.0"):
        summary = real_data / "results" / HARBOR / f"{version}_job" / "result.json"
        (tmp_path / "result.json").write_bytes(summary.read_bytes())
        (cell,) = analysis(cli, tmp_path)["cells"]
        assert (cell["score"], cell["errors"]) == (50, 4)
