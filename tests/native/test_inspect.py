import json
import zipfile

import pytest

from harnesscard.analysis import read_results
from tests.native.support import log, message, only_run, read, refusal, sample, scores, write


@pytest.fixture
def saved(tmp_path):
    return lambda *samples, **more: write(tmp_path / "log.json", log(list(samples), **more))


def as_archive(path, data, finished=True):
    header = {key: value for key, value in data.items() if key != "samples"}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_journal/start.json", json.dumps({"eval": data["eval"]}))
        for one in data["samples"]:
            archive.writestr(f"samples/{one['id']}_epoch_{one['epoch']}.json", json.dumps(one))
        if finished:
            archive.writestr("header.json", json.dumps(header))
            archive.writestr("summaries.json", json.dumps(data["samples"]))
    return path


@pytest.mark.parametrize(
    ("value", "worth"),
    [("C", 1), ("P", 0.5), ("I", 0), ("N", 0), (True, 1), ("No", 0), ("0.25", 0.25), (0.75, 0.75)],
)
def test_values_are_worth_what_inspect_says(saved, value, worth):
    assert only_run(saved(sample(1, value))).rows[0].score == worth


def test_an_archive_reads_as_its_json_does(tmp_path):
    data = log([sample("a", "C"), sample("b", "I")])
    archived = only_run(as_archive(tmp_path / "log.eval", data))
    assert archived.rows == only_run(write(tmp_path / "log.json", data)).rows
    assert scores(archived, 0.5)


def test_failed_and_unscored_samples_count_as_0_and_inspects_figure_is_explained(saved):
    failed = sample("b", None, error="RuntimeError('anything at all')")
    run = only_run(saved(sample("a", "C"), failed, sample("c", float("nan")), figure=1.0))
    assert scores(run, 1 / 3, dropped=1)
    assert [row.error for row in run.rows] == [None, "RuntimeError", "no score"]
    assert run.headline == (1.0, "Inspect leaves out the 2 attempts without a score")


def test_a_sample_that_was_scored_after_an_error_or_a_limit_keeps_its_score(saved):
    run = only_run(saved(sample("a", "C", error={"message": "?"}), sample("b", "C", limit="time")))
    assert [row[2:4] for row in run.rows] == [(1, "error"), (1, "time limit")]


@pytest.mark.parametrize(
    ("header", "reason"),
    [
        ({"reducer": "pass_at_2"}, "epochs with `pass_at_2`"),
        ({"spec": {"config": {"epochs_reducer": ["max"]}}}, "epochs with `max`"),
        ({"metric": "macro_f1"}, "the metric `macro_f1`"),
        ({}, "converts scores in its own way"),
    ],
)
def test_another_figure_has_its_reason(saved, header, reason):
    run = only_run(saved(sample("a", "C"), sample("a", "I", epoch=2), figure=1.0, **header))
    assert scores(run, 0.5)
    assert reason in run.headline.reason


def test_an_equal_figure_needs_no_word(saved):
    assert only_run(saved(sample("a", "C"), sample("b", "I"), figure=0.5)).headline is None


def test_several_scorers_and_the_keys_of_a_score_are_asked_about(saved):
    scored = {"match": {"value": "C"}, "judge": {"value": {"safe": 0.25, "useful": "P"}}}
    path = saved(sample("a", None, scores=scored))
    assert "`match`, `judge.safe` and `judge.useful`; say which" in refusal(path)
    for name, expected in {"match": 1, "judge.safe": 0.25, "useful": 0.5}.items():
        assert scores(only_run(path, scorer=name), expected)
    assert "no scorer `judge`" in refusal(path, scorer="judge")


@pytest.mark.parametrize("value", ["PASS", [1, 0]])
def test_values_that_inspect_cannot_convert_are_never_a_real_0(saved, value):
    assert "gave 1 value other than C, P, I, N" in refusal(saved(sample("a", value)))
    reading = read(saved(sample("a", value), sample("b", "C")))
    assert scores(reading.runs[0], 0.5, dropped=1)
    assert "taken as no verdict" in message(reading, "doubtful-results")


def test_a_score_outside_0_to_1_is_refused(saved):
    assert "`match` is 7 on task `a`" in refusal(saved(sample("a", 7)))


def test_tokens_sent_include_the_cached_ones(saved):
    used = {"input_tokens": 5, "input_tokens_cache_read": 20, "output_tokens": 2, "total_cost": 0.5}
    (row,) = only_run(saved(sample("a", "C", model_usage={"lab/a": used, "lab/b": used}))).rows
    assert (row.cost, row.input_tokens, row.output_tokens) == (1, 50, 4)


@pytest.mark.parametrize(
    ("header", "state"),
    [
        ({"status": "started"}, "is unfinished"),
        ({"status": "cancelled"}, "was cancelled"),
        ({"status": "error"}, "ended in an error"),
        ({"invalidated": True}, "has invalidated samples"),
    ],
)
def test_a_run_that_did_not_succeed_gives_no_score(saved, header, state):
    path = saved(sample("a", "C"), spec={"dataset": {"sample_ids": ["a", "b"]}}, **header)
    assert f"{path}: this Inspect run {state}, with 1 of 2 attempts scored" in refusal(path)


def test_an_archive_that_is_still_being_written_gives_no_score(tmp_path):
    path = as_archive(tmp_path / "log.eval", log([sample("a", "C")]), finished=False)
    assert "is unfinished" in refusal(path)


def test_no_scorer_is_not_the_same_as_every_sample_failing(saved):
    assert "has no scores" in refusal(saved(sample("a", None)))
    assert only_run(saved(sample("a", None, error="Oops()"))).rows[0].score is None


def test_planned_attempts_that_the_log_lacks_have_no_verdict_unless_it_stopped_early(saved):
    spec = {"dataset": {"sample_ids": [1, 2]}, "config": {"epochs": 2}}
    assert scores(only_run(saved(sample(1, "C"), spec=spec)), 1 / 4, dropped=1)
    reading = read(saved(sample(1, "C"), spec=spec, results={"early_stopping": {"manager": "m"}}))
    assert scores(reading.runs[0], 1)
    assert "stopped early" in message(reading, "incomplete-run")


def test_a_log_without_samples_gives_inspects_own_mean(saved):
    run = only_run(saved(figure=0.4, spec={"dataset": {"sample_ids": [1, 2, 3, 4, 5]}}))
    assert (run.rows, run.score, run.task_count) == ((), 0.4, 5)
    assert "no mean score" in refusal(saved(figure=0.4, reducer="max"))


def test_samples_numbered_after_a_shuffle_get_a_warning(saved):
    def findings(ids):
        dataset = {"shuffled": True, "sample_ids": ids}
        return read(saved(*(sample(n, "C") for n in ids), spec={"dataset": dataset})).findings

    assert "numbered after shuffling" in findings([1, 2, 3, 4])[0].message
    assert findings([3, 1, 4, 2]) == []


def test_the_first_logs_have_one_score_and_no_scorer_name(saved):
    old = {"scorer": {"name": "match"}, "metrics": {"accuracy": {"value": 1.0}}}
    run = only_run(saved({"id": 1, "epoch": 1, "score": {"value": "C"}}, results=old))
    assert scores(run, 1)


def test_settings_that_give_no_card_still_give_the_score(saved):
    reading = read(saved(sample("a", "C"), spec={"config": {"time_limit": "soon"}}))
    assert (reading.runs[0].card, scores(reading.runs[0], 1)) == (None, True)
    assert "time_limit" in message(reading, "undisclosed-harness")


def test_an_archive_past_the_limit_is_refused_by_name(cli, tmp_path):
    path = as_archive(tmp_path / "log.eval", log([sample("a", "C", input=" " * 3_000_000)]))
    result = cli("analyze", path, "--max-size", "1")
    assert result.exit_code == 2
    assert f"{path}: member summaries.json: unpacks to more than the limit" in result.stderr


@pytest.mark.parametrize(("level", "warns"), [("easy", False), ("hard", True)])
def test_logs_whose_task_arguments_differ_are_not_taken_for_one_setup(tmp_path, level, warns):
    for model, own in {"a": "easy", "b": level}.items():
        spec = {"model": model, "task_args": {"level": own}}
        write(tmp_path / f"{model}.json", log([sample(1, "C")], spec=spec))
    notes = [finding.message for finding in read_results(tmp_path).findings]
    assert any("differ in `/eval/task_args`" in note for note in notes) == warns


def test_settings_that_changed_during_the_run_get_a_warning(saved):
    reading = read(saved(sample(1, "C"), config_updates=[{"changes": []}]))
    assert "changed during the run" in message(reading, "doubtful-results")
