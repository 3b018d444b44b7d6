"""Limits, by the record and by behaviour. Each expected verdict follows from the run as built."""

import pytest

from tests.audit.support import (
    NO,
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
    stamp,
    swe,
    trial,
)

STEPS, COST = "/execution/max_steps", "/execution/max_cost_usd"
TOKENS, MESSAGES = "/execution/max_total_tokens", "/execution/max_messages"
TASK, CALL = "/execution/task_timeout_seconds", "/execution/step_timeout_seconds"
STREAK = "/scheduling/max_format_errors"
REJECTED = {"rejected": True}


@pytest.mark.parametrize(
    "build",
    [
        lambda at: trial(at, {"override_timeout_sec": 1200}),
        lambda at: trial(at, {"override_timeout_sec": 75}, {"agent_timeout_multiplier": 16}),
        lambda at: trial(at, timed_out=1200),
        lambda at: trial(at, timed_out=1200, steps=()),
        lambda at: trial(at, seconds=1200),
        lambda at: mini(at, agent={"wall_time_limit_seconds": 1200}),
        lambda at: inspect(at, config={"time_limit": 1200}),
    ],
)
def test_42_seconds_against_1200_is_contradicted_with_both(tmp_path, build):
    claim = check(build(tmp_path), TASK, 42)
    assert (claim.verdict, claim.value) == (NO, 42)
    assert "1200" in claim.evidence[0].message


@pytest.mark.parametrize(
    ("pointer", "value"),
    [
        (STEPS, 50),
        (STEPS, 4),
        (STEPS, "unlimited"),
        (COST, 3),
        (TOKENS, 10**6),
        (MESSAGES, 99),
        (TASK, 600),
        (CALL, 30),
        (STREAK, 3),
        ("/execution/total_tool_seconds", 900),
        ("/context/max_tokens", 9000),
    ],
)
def test_staying_under_a_limit_does_not_confirm_it(tmp_path, pointer, value):
    assert check(mini(tmp_path, recorded=False), pointer, value).verdict == UNTRIED


@pytest.mark.parametrize(
    ("pointer", "true", "false"),
    [
        (STEPS, 50, [49, 51, "unlimited"]),
        (COST, 3.0, [2.99, "unlimited"]),
        (CALL, 30, [60, "unlimited"]),
    ],
)
def test_a_recorded_limit_decides_though_it_was_never_reached(tmp_path, pointer, true, false):
    run = mini(tmp_path)
    claim = check(run, pointer, true)
    assert (claim.verdict, claim.evidence[0].basis) == (YES, "config")
    assert claim.evidence[0].key.startswith("/info/config/")
    assert [check(run, pointer, value).verdict for value in false] == [NO] * len(false)


@pytest.mark.parametrize("recorded", [False, True], ids=["record absent", "record lying"])
@pytest.mark.parametrize(
    ("pointer", "value", "steps", "lie", "step"),
    [
        (STEPS, 2, [{}] * 4, {"agent": {"step_limit": 2}}, 3),
        (COST, 0.25, [{}] * 4, {"agent": {"cost_limit": 0.25}}, 4),
        (TASK, 42, [{"seconds": 25}] * 9, {"agent": {"wall_time_limit_seconds": 42}}, 5),
        (CALL, 30, [{}, {"timeout": 600, "seconds": 600}], {}, 2),
        (CALL, 30, [{}, {"timeout": 10, "seconds": 10}], {}, 2),
        (CALL, 30, [{}, {}, {"seconds": 300}], {}, 3),
        (STREAK, 2, [REJECTED, REJECTED, {}], {"agent": {"max_consecutive_format_errors": 2}}, 3),
        (TOKENS, 3000, [{}] * 4, {}, 4),
        (MESSAGES, 7, [{}] * 4, {}, 4),
        ("/execution/total_tool_seconds", 20, [{"seconds": 25}] * 4, {}, 4),
        ("/context/max_tokens", 4000, [{}, {"input": 20000}], {}, 2),
    ],
)
def test_what_happened_contradicts_a_limit(tmp_path, recorded, pointer, value, steps, lie, step):
    claim = check(mini(tmp_path, steps, recorded=recorded, **lie), pointer, value)
    assert claim.verdict == NO
    assert (claim.evidence[0].basis, claim.evidence[0].step) == ("observed", step)


@pytest.mark.parametrize(
    ("build", "pointer", "true", "false"),
    [
        (
            lambda at: mini(at, [{"cost": 0}] * 4, "LimitsExceeded", recorded=False),
            STEPS,
            4,
            [3, 5],
        ),
        (
            lambda at: mini(at, [{}, REJECTED, REJECTED], "RepeatedFormatError", recorded=False),
            STREAK,
            2,
            [1, 3],
        ),
        (lambda at: mini(at, [{"timeout": 60, "seconds": 65}], recorded=False), CALL, 60, [59, 65]),
        (
            lambda at: swe(at, status="exit_cost", stats={"api_calls": 3, "instance_cost": 0}),
            STEPS,
            2,
            [1, 3],
        ),
        (lambda at: inspect(at, limit={"type": "message", "limit": 8}), MESSAGES, 8, [7, 9]),
        (lambda at: inspect(at, limit={"type": "token", "limit": 300}), TOKENS, 300, [299, 400]),
        (lambda at: inspect(at, limit={"type": "cost", "limit": 0.5}), COST, 0.5, [0.4, 1]),
        (lambda at: inspect(at, limit={"type": "turn", "limit": 2}), STEPS, 2, [1, 3]),
        (lambda at: trial(at, timed_out=900), TASK, 900, [899, 1800]),
        (lambda at: openhands(at, limit=3, ending=3), STEPS, 3, [2, 4]),
    ],
)
def test_a_limit_that_fires_gives_its_value(tmp_path, build, pointer, true, false):
    run = build(tmp_path)
    assert check(run, pointer, true).verdict == YES
    assert [check(run, pointer, value).verdict for value in [*false, "unlimited"]] == [NO] * 3


def test_the_call_that_passes_the_cost_limit_is_no_contradiction(tmp_path):
    steps = [{"cost": 1.4}, {"cost": 1.4}, {"cost": 9}]
    assert check(mini(tmp_path, steps, "LimitsExceeded"), COST, 3).verdict == YES
    claim = check(mini(tmp_path, steps, recorded=False), COST, 3)
    assert claim.verdict == UNTRIED
    assert "11.8 USD" in claim.evidence[0].message


def test_an_ending_that_either_limit_explains_confirms_neither(tmp_path):
    run = mini(tmp_path, status="LimitsExceeded", recorded=False)
    assert [
        check(run, STEPS, 4).verdict,
        check(run, STEPS, 99).verdict,
        check(run, COST, 9).verdict,
    ] == [UNTRIED] * 3


def test_swe_agent_cannot_pass_its_cost_limit_and_end_otherwise(tmp_path):
    assert check(swe(tmp_path), COST, 0.4).verdict == NO
    assert check(swe(tmp_path, status="exit_cost"), COST, 0.4).verdict == UNTRIED
    limited = {"model": {"name": "m", "per_instance_cost_limit": 0.01}}
    run = swe(tmp_path, ["ls"] * 6, "submitted (exit_cost)", agent=limited)
    assert check(run, COST, 0.01).verdict == YES


def test_a_log_without_prices_says_nothing_of_cost(tmp_path):
    assert check(mini(tmp_path, [{"cost": 0}], recorded=False), COST, 3).verdict == UNSEEN


def test_the_step_under_way_may_outlast_the_task(tmp_path):
    run = mini(
        tmp_path,
        [{}, {"seconds": 500}],
        "TimeExceeded",
        agent={"wall_time_limit_seconds": 42},
        environment={"timeout": 600},
    )
    assert check(run, TASK, 42).verdict == YES


def test_steps_in_an_expired_container_do_not_contradict_its_lifetime(tmp_path):
    steps = [{"seconds": 25}] * 2 + [{"seconds": 25, "code": 1}] * 9
    assert (
        check(mini(tmp_path, steps, environment={"container_timeout": "60"}), TASK, 60).verdict
        == YES
    )


def test_a_call_timeout_that_the_task_cuts_short_is_no_contradiction(tmp_path):
    run = mini(
        tmp_path,
        [{"timeout": 600, "seconds": 600}],
        agent={"wall_time_limit_seconds": 42},
        environment={"timeout": 600},
    )
    assert check(run, CALL, 42, beside={TASK: 42}).verdict == YES


def test_waiting_for_approval_is_not_a_long_call(tmp_path):
    run = mini(tmp_path, [{"seconds": 300}], recorded=False)
    assert (
        check(run, CALL, 30, beside={"/governance/human_approval": ["each_action"]}).verdict
        == UNTRIED
    )


def test_a_timeout_that_states_no_limit_contradicts_only_a_later_one(tmp_path):
    timed_out = {"error": {"type": "timeout", "message": "Timed out."}, "working_time": 33}
    run = inspect(tmp_path, inspect_step(1, result=timed_out), params={"tools": []})
    verdicts = [check(run, CALL, value).verdict for value in (5, 30, 60, "unlimited")]
    assert verdicts == [UNSEEN, UNSEEN, NO, NO]


def test_a_limit_on_working_time_is_not_the_tasks(tmp_path):
    run = inspect(
        tmp_path,
        config={"working_limit": 60, "time_limit": 900},
        limit={"type": "working", "limit": 60},
    )
    assert check(run, TASK, 900).verdict == YES


def test_an_unknown_harness_may_overshoot_by_one_step_and_terminus_may_not(tmp_path):
    assert [check(atif(tmp_path), STEPS, cap).verdict for cap in (2, 3)] == [NO, UNTRIED]
    assert check(atif(tmp_path, name="terminus-2"), STEPS, 3, "terminus-2").verdict == NO


def test_a_reply_that_a_converter_split_is_one_step(tmp_path):
    steps = [atif_step(metrics={"prompt_tokens": size}) for size in (10, 10, 10, 20, 20, 20)]
    run = atif(tmp_path, steps, name="claude-code")
    assert "2 steps" in check(run, STEPS, 2, "claude-code").evidence[0].message


def test_several_model_calls_in_one_step_are_not_taken_for_one_request(tmp_path):
    metrics = {"prompt_tokens": 900_000, "completion_tokens": 9000}
    step = atif_step(command="x" * 9000, metrics=metrics)
    step["tool_calls"].append(step["tool_calls"][0] | {"tool_call_id": "d"})
    step["observation"]["results"].append({"source_call_id": "d", "content": "ok"})
    claims = {
        "/models/primary/max_output_tokens": 1000,
        "/tool/parallel_calls": False,
        "/context/max_tokens": 200_000,
    }
    for calls, verdict in ((1, NO), (30, UNSEEN)):
        run = atif(tmp_path, [step | {"llm_call_count": calls}])
        found = {check(run, pointer, value).verdict for pointer, value in claims.items()}
        assert found - {UNTRIED} == {verdict}


def test_costs_that_harbor_shares_out_do_not_show_a_call_past_the_limit(tmp_path):
    steps = [atif_step(metrics={"cost_usd": cost}) for cost in (1.5, 1.55, 0.01)]
    for name, verdict in (("own-agent", NO), ("mini-swe-agent", UNTRIED)):
        run = atif(tmp_path, steps, name=name)
        assert check(run, "/execution/max_cost_usd", 3, name).verdict == verdict


def test_openhands_renews_its_step_limit_with_each_turn_of_the_conversation(tmp_path):
    turn = ("terminal", "terminal", "finish")
    assert check(openhands(tmp_path / "a", turn * 3, limit=3), STEPS, 3).verdict == YES
    assert check(openhands(tmp_path / "b", ("terminal",) * 9, limit=3), STEPS, 3).verdict == NO


def test_timestamps_alone_contradict_a_time_limit(tmp_path):
    run = atif(tmp_path, [atif_step(timestamp=stamp(400 * at)) for at in range(4)])
    claim = check(run, TASK, 42)
    assert (claim.verdict, claim.evidence[0].message) == (NO, "the run went on for 1200 s")


def test_the_condition_that_ended_a_run_must_be_listed(tmp_path):
    run = inspect(tmp_path, limit={"type": "token", "limit": 300})
    sets = (["submit"], ["submit", "token_limit"], ["submit", "x-budget"])
    assert [check(run, "/scheduling/stopping", words).verdict for words in sets] == [
        NO,
        UNSEEN,
        UNSEEN,
    ]
