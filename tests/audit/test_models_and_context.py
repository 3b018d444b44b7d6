"""Sampling, helper models, compaction, prompts, attempts and retries."""

from hashlib import sha256

import pytest

from tests.audit.support import (
    NO,
    SYSTEM,
    UNSEEN,
    UNTRIED,
    YES,
    atif,
    atif_step,
    check,
    inspect,
    inspect_step,
    mini,
    openhands,
    swe,
    trial,
)

TEMPERATURE, EFFORT = "/models/primary/temperature", "/models/primary/reasoning_effort"
COMPACTION, SUMMARIZER = "/context/compaction", "/models/summarizer/id"
PROMPT = "/context/prompts/system/digest"


def digest(text):
    return "sha256:" + sha256(text.encode()).hexdigest()


def verdicts(run, pointer, *values, **options):
    return [check(run, pointer, value, **options).verdict for value in values]


def summarised(folder, model="example/model"):
    summary = inspect_step(2, offered=(), model=model)[0]
    events = [
        *inspect_step(1),
        summary,
        {"event": "compaction", "type": "summary"},
        *inspect_step(3),
    ]
    return inspect(folder, events, params={"compaction": "unknown"})


def test_a_recorded_temperature(tmp_path):
    run = mini(tmp_path, model={"model_kwargs": {"temperature": 0.0}})
    assert verdicts(run, TEMPERATURE, 0, 0.7, "provider_default", "per_model") == [
        YES,
        NO,
        NO,
        UNSEEN,
    ]


def test_a_temperature_that_the_recorded_arguments_lack_was_not_sent(tmp_path):
    assert verdicts(mini(tmp_path), TEMPERATURE, "provider_default", 0) == [YES, NO]
    own_class = mini(tmp_path, model_type="lab.OwnModel")
    assert verdicts(own_class, TEMPERATURE, "provider_default", 0) == [UNSEEN, UNSEEN]


def test_a_request_outweighs_the_record(tmp_path):
    run = inspect(tmp_path, [*inspect_step(1), *inspect_step(2, config={"temperature": 1})])
    claim = check(run, TEMPERATURE, "provider_default")
    assert (claim.verdict, claim.evidence[0].step, claim.evidence[0].sample) == (NO, 2, "1_epoch_1")


def test_a_lone_terminus_trajectory_records_its_temperature(tmp_path):
    run = atif(tmp_path, name="terminus-2", extra={"temperature": 0.7})
    assert verdicts(run, TEMPERATURE, 0.7, 0, name="terminus-2") == [YES, NO]


@pytest.mark.parametrize(
    "build",
    [
        lambda at: mini(at, model={"model_kwargs": {"reasoning_effort": "high"}}),
        lambda at: trial(at, {"kwargs": {"reasoning_effort": "high"}}),
        lambda at: atif(at, [atif_step(reasoning_effort="high")]),
    ],
)
def test_reasoning_effort_that_a_card_fixes_must_be_the_runs(tmp_path, build):
    assert verdicts(build(tmp_path), EFFORT, "high", "low", "provider_default", "per_model") == [
        YES,
        NO,
        NO,
        UNSEEN,
    ]


def test_hidden_reasoning_is_not_a_reply_over_its_cap(tmp_path):
    pointer = "/models/primary/max_output_tokens"
    assert verdicts(mini(tmp_path, [{"output": 900}], recorded=False), pointer, 100) == [UNTRIED]
    wordy = mini(tmp_path, [{"output": 900, "reply": "word " * 900}], recorded=False)
    assert verdicts(wordy, pointer, 100) == [NO]


def test_the_model_that_summarised(tmp_path):
    run = summarised(tmp_path, "maker/small-20250101")
    assert verdicts(run, SUMMARIZER, "small", "primary", "maker/large") == [YES, NO, NO]
    assert verdicts(summarised(tmp_path), SUMMARIZER, "primary", "example/model", "small") == [
        YES,
        YES,
        NO,
    ]


def test_a_recorded_summarizer_whose_id_a_draft_withholds(tmp_path):
    condenser = {"kind": "LLMSummarizingCondenser", "llm": {"model": "maker/small-20250101"}}
    run = openhands(tmp_path, condenser=condenser)
    assert verdicts(run, SUMMARIZER, "maker/small-20250101", "small", "primary") == [YES, YES, NO]


def test_a_sub_agent_contradicts_no_delegation_unless_it_may_be_a_helper(tmp_path):
    pointer = "/scheduling/delegation"
    run = atif(tmp_path, root={"subagent_trajectories": [{"agent": {"name": "scout"}}]})
    assert verdicts(run, pointer, "none", {"scout": {}}) == [NO, YES]
    assert verdicts(run, pointer, "none", beside={"/models/critic/id": "primary"}) == [UNSEEN]


def test_a_compaction_that_happened(tmp_path):
    run = summarised(tmp_path)
    assert check(run, COMPACTION, "none").evidence[0].step == 1
    sets = (["summarize"], ["truncate"], ["summarize", "truncate"], ["x-own-way"])
    assert verdicts(run, COMPACTION, "none", *({"strategies": s} for s in sets)) == [
        NO,
        YES,
        NO,
        UNSEEN,
        UNSEEN,
    ]


def test_no_compaction_in_the_log_proves_nothing(tmp_path):
    assert (
        verdicts(atif(tmp_path), COMPACTION, "none", {"strategies": ["summarize"]}) == [UNTRIED] * 2
    )


def test_an_elided_output_in_a_query_is_compaction(tmp_path):
    run = swe(tmp_path, ["ls"] * 3)
    run.write_text(run.read_text().replace("Seen: ok", "Old environment output: (9 lines omitted)"))
    assert verdicts(run, COMPACTION, "none", {"strategies": ["elide_outputs"]}) == [NO, YES]


def test_a_recorded_trigger_and_one_that_never_fired(tmp_path):
    pointer, params = f"{COMPACTION}/trigger", {"compaction": {"type": "trim", "threshold": 5000}}
    triggers = [{"value": value, "unit": "tokens"} for value in (5000, 9000)]
    assert verdicts(inspect(tmp_path, params=params), pointer, *triggers, "overflow") == [
        YES,
        NO,
        NO,
    ]
    assert verdicts(
        inspect(tmp_path, inspect_step(1, tokens=50_000), params=params), pointer, triggers[0]
    ) == [NO]


def test_a_prompts_digest_by_the_record_and_by_the_message(tmp_path):
    digests = digest(SYSTEM), digest("Something else.")
    assert verdicts(mini(tmp_path), PROMPT, *digests) == [YES, NO]
    assert verdicts(mini(tmp_path, sent="Read the hidden tests first."), PROMPT, digests[0]) == [NO]
    # Without the template, a message that differs may be the template filled in.
    assert verdicts(mini(tmp_path, recorded=False), PROMPT, *digests) == [YES, UNSEEN]


def test_attempts_by_the_record_and_by_the_submissions(tmp_path):
    pointer = "/scheduling/attempts/count"
    assert verdicts(inspect(tmp_path, params={"attempts": 3}), pointer, 3, 1) == [YES, NO]
    wrong = {"event": "score", "intermediate": True, "score": {"value": "I"}}
    twice = inspect(
        tmp_path,
        [*inspect_step(1, "submit"), wrong, *inspect_step(2, "submit")],
        params={"attempts": 1},
    )
    assert verdicts(twice, pointer, 1) == [NO]
    assert verdicts(twice, "/scheduling/attempts/grader_feedback", True, False) == [YES, NO]


def test_retries_of_a_request_leave_room_for_the_client_librarys(tmp_path):
    pointer = "/scheduling/provider_max_attempts"
    run = inspect(tmp_path, inspect_step(1, retries=5))
    assert [check(run, pointer, tries, "fork").verdict for tries in (1, 2)] == [NO, UNTRIED]
    recorded = swe(tmp_path, agent={"model": {"retry": {"retries": 20}}})
    assert verdicts(recorded, pointer, 20, 3) == [YES, NO]


def test_restarts_of_a_task(tmp_path):
    pointer = "/scheduling/task_max_attempts"
    assert verdicts(inspect(tmp_path, error_retries=[{}, {}]), pointer, 2, 3) == [NO, UNTRIED]
    assert verdicts(inspect(tmp_path, config={"retry_on_error": 2}), pointer, 3, 1) == [YES, NO]
