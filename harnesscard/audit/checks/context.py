"""What goes into the model's input: compaction, its size, and the system prompt."""

import re
from collections.abc import Iterator

from harnesscard.audit.case import Case
from harnesscard.audit.names import letters, spelt
from harnesscard.audit.signs import Sign, Stance
from harnesscard.card.fingerprint import text_digest
from harnesscard.card.words import NONE, is_custom, is_number

_COMPACTION = "/context/compaction"
_STRATEGIES = {"summary": "summarize", "edit": "elide_outputs", "trim": "truncate"}
_ELIDED = re.compile(r"Old environment output: \([0-9]+ lines omitted\)")


def _beyond_counting_error(tokens: float) -> float:
    # A harness counts with a tokenizer of its own, and often leaves out the tools' definitions.
    return tokens * 1.5 + 2000


def _shortenings(case: Case) -> dict[str | None, int]:
    """Return the first step after which each strategy was used. None is one that is not sure."""
    run = case.run
    first: dict[str | None, int] = {}
    for event in run.compactions or ():
        # ATIF's kinds are open words, and OpenHands trims only as a fallback.
        is_sure = run.format == "inspect" or (
            event.strategy == "summary" and not case.is_unknown_loop
        )
        first.setdefault(
            _STRATEGIES.get(event.strategy or "") if is_sure else None, event.after_step
        )
    if run.format == "swe-agent":
        for passage in run.passages:
            if _ELIDED.match(passage.text):
                return {"elide_outputs": passage.enters - 1}
    return first


def compaction(case: Case) -> Iterator[Sign]:
    """Check whether history was shortened, and how."""
    used, pointer = _shortenings(case), f"{_COMPACTION}/strategies"
    if not used:
        would_show = case.run.compactions is not None and case.run.steps
        for claim in case.claims.about(pointer) if would_show else ():
            yield Sign(claim, Stance.UNREACHED, "no compaction is logged")
        return
    step, seen = min(used.values()), sorted(filter(None, used))
    text = "history was shortened" + (f" by {spelt(seen)}" if seen else "")
    yield from case.rules_out(_COMPACTION, NONE, text, step)
    if listed := case.claims.listed(pointer):
        unlisted = [strategy for strategy in seen if strategy not in listed]
        if unlisted and not any(map(is_custom, listed)):
            yield Sign(pointer, Stance.CONTRADICTS, text, used[unlisted[0]])
        else:
            yield Sign(
                pointer, Stance.CONFIRMS if seen == listed else Stance.INCONCLUSIVE, text, step
            )


def trigger(case: Case) -> Iterator[Sign]:
    """Check that a run did not go far past the trigger with no compaction."""
    pointer, run = f"{_COMPACTION}/trigger/value", case.run
    value, unit = case.claims.get(pointer), case.claims.get(f"{_COMPACTION}/trigger/unit")
    is_logged = run.format in ("inspect", "openhands") or case.is_terminus
    if not is_number(value) or not is_logged or run.compactions is None:
        return
    first = min((event.after_step for event in run.compactions), default=len(run.steps))
    for index, step in enumerate(case.steps):
        size = step.usage.input_tokens if step.usage else None
        if step.number > first:
            return
        if unit == "tokens" and size and size > _beyond_counting_error(value):
            text = f"an input of {size} tokens was sent before any compaction"
        elif unit in ("steps", "events", "messages") and index > value + 1:
            text = f"{index} steps passed before any compaction"
        else:
            continue
        yield Sign(pointer, Stance.CONTRADICTS, text, step.number)
        return


def input_size(case: Case) -> Iterator[Sign]:
    """Check the cap on the tokens of one input."""
    pointer = "/context/max_tokens"
    cap = case.claims.get(pointer)
    sizes = [(usage.input_tokens or 0, step.number) for step, usage in case.requests]
    size, step = max(sizes, default=(0, 0))
    if is_number(cap) and size:
        stance = Stance.CONTRADICTS if size > _beyond_counting_error(cap) else Stance.UNREACHED
        yield Sign(pointer, stance, f"an input had {size} tokens", step, size)


def system_prompt(case: Case) -> Iterator[Sign]:
    """Check the system prompt against what was sent, where no substitution can have changed it."""
    pointer, sent = "/context/prompts/system/digest", case.run.system_prompt
    if not sent:
        return
    # Inspect's log does not tell the harness's system message from one in a task's input.
    if case.run.format != "inspect":
        yield from case.rules_out("/context/prompts", NONE, "a system message was sent", 1)
    value = case.draft.values.get(pointer) if case.draft else None
    template = value.place.found if value and value.place else None
    is_plain = isinstance(template, str) and "{" not in template
    is_other = is_plain and str(template).split() != sent.split()
    # Jinja drops the line break that ends a template.
    if case.claims.get(pointer) in (text_digest(sent), text_digest(sent + "\n")):
        yield Sign(pointer, Stance.CONFIRMS, "the system message that was sent has this digest", 1)
    elif is_other and case.draft_agrees(pointer) and case.run.format.endswith("swe-agent"):
        text = f"the system message that was sent has the digest {spelt(text_digest(sent))}"
        yield Sign(pointer, Stance.CONTRADICTS, text, 1)


def log_format(case: Case) -> Iterator[Sign]:
    """Check the log's format. A log in another one may have been converted."""
    pointer = "/observability/trajectory_format/name"
    if (claimed := case.claims.get(pointer)) and case.run.steps:
        is_same = letters(claimed) == letters(case.run.format)
        stance = Stance.CONFIRMS if is_same else Stance.INCONCLUSIVE
        yield Sign(pointer, stance, f"the log's format is `{case.run.format}`")
