"""Limits that contradict each other, or the conditions for stopping."""

from collections.abc import Iterator

from harnesscard.card.model import Card
from harnesscard.card.problems import Problem
from harnesscard.card.words import UNLIMITED, is_number
from harnesscard.findings import Severity
from harnesscard.rules.registry import rule

STEP_TIMEOUT = "/execution/step_timeout_seconds"
TASK_TIMEOUT = "/execution/task_timeout_seconds"
STOPPING = "/scheduling/stopping"
TRIGGER = "/context/compaction/trigger"
RESERVED = "/execution/resources/memory_reserved_mb"

LIMITS_OF_STOP = {
    "step_limit": ("max_steps",),
    "cost_limit": ("max_cost_usd",),
    "token_limit": ("max_total_tokens",),
    "message_limit": ("max_messages",),
    "time_limit": ("task_timeout_seconds", "total_tool_seconds", "run_timeout_seconds"),
}


@rule("step-outlasts-task", Severity.ERROR)
def step_outlasts_task(card: Card) -> Iterator[Problem]:
    """A tool call may not be allowed more time than the whole task."""
    step, task = card.get(STEP_TIMEOUT), card.get(TASK_TIMEOUT)
    if is_number(step) and is_number(task) and step > task:
        what = f"{step} s for one tool call is longer than the task's {task} s"
        yield Problem(STEP_TIMEOUT, what, "check that both are in seconds")


@rule("trigger-above-cap", Severity.ERROR)
def trigger_above_cap(card: Card) -> Iterator[Problem]:
    """Compaction must start before the context is full.

    A threshold in tokens may not exceed `max_tokens`, and a share of the window may not exceed 1.
    """
    value, unit = card.get(f"{TRIGGER}/value"), card.get(f"{TRIGGER}/unit")
    cap = card.get("/context/max_tokens")
    if not is_number(value):
        return
    if unit in ("tokens", "tokens_free") and is_number(cap) and value > cap:
        what = f"a trigger of {value} tokens is above the context cap of {cap}"
        yield Problem(f"{TRIGGER}/value", what, "correct this or `max_tokens`")
    elif unit == "window_share" and value > 1:
        what = f"{value} is more than the whole window"
        yield Problem(f"{TRIGGER}/value", what, "write a share such as 0.9")


@rule("reserved-above-limit", Severity.ERROR)
def reserved_above_limit(card: Card) -> Iterator[Problem]:
    """No more memory can be guaranteed than the limit allows."""
    reserved, limit = card.get(RESERVED), card.get("/execution/resources/memory_limit_mb")
    if is_number(reserved) and is_number(limit) and reserved > limit:
        what = f"{reserved} MiB are reserved, above the limit of {limit} MiB"
        yield Problem(RESERVED, what, "check whether the two are swapped")


@rule("stop-without-limit", Severity.WARNING)
def stop_without_limit(card: Card) -> Iterator[Problem]:
    """`stopping` should not name a limit that the card calls `unlimited`.

    It lists what ends an attempt as the harness is configured, not all that its code can do.
    """
    stops = card.get(STOPPING)
    for index, stop in enumerate(stops if isinstance(stops, list) else ()):
        keys = LIMITS_OF_STOP.get(stop, ())
        if keys and all(card.get(f"/execution/{key}") == UNLIMITED for key in keys):
            what = f"`{stop}` never stops a run, because `{keys[0]}` is `unlimited`"
            yield Problem(f"{STOPPING}/{index}", what, "remove it, or give the limit")


@rule("limit-without-stop", Severity.WARNING)
def limit_without_stop(card: Card) -> Iterator[Problem]:
    """A limit that the card gives should be among the conditions in `stopping`."""
    stops = card.get(STOPPING)
    if not isinstance(stops, list) and stops != "none":
        return
    for stop, keys in LIMITS_OF_STOP.items():
        if stop in stops:
            continue
        if given := [key for key in keys if is_number(card.get(f"/execution/{key}"))]:
            what = f"`{given[0]}` is set, but `stopping` lacks `{stop}`"
            yield Problem(STOPPING, what, "add it", on_key=True)
