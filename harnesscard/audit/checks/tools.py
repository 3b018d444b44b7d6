"""The list of tools, against those that were offered, recorded or called."""

import re
from collections.abc import Iterator, Sequence

from harnesscard import pointers
from harnesscard.audit.case import Case, surely_ran
from harnesscard.audit.claims import TOOLS
from harnesscard.audit.defaults import RELEASE_GIVES, is_released_code
from harnesscard.audit.names import lacking, named
from harnesscard.audit.signs import Sign, Stance
from harnesscard.card.words import NONE

_CONTROLS = ("submit", "finish", "think", "mark_task_complete", "exit_forfeit")
_SHELL_NAME = re.compile("bash|shell|^sh$|term|tmux|keys|command|cmd|exec", re.IGNORECASE)


def control_tools(case: Case) -> list[str]:
    """Name the tools that only steer the loop, which a card may leave out."""
    drafted = case.drafted(TOOLS)
    tools = (
        *case.claims.members(TOOLS).items(),
        *(drafted.items() if isinstance(drafted, dict) else ()),
    )
    return [*_CONTROLS, *(name for name, tool in tools if tool.get("control") is True)]


def tool_list(case: Case) -> Iterator[Sign]:
    """Check the tools' names. Calls can contradict a list, but only an offer confirms it."""
    run = case.run
    value = case.draft.values.get(TOOLS) if case.draft else None
    recorded = value if value and value.basis != "default" and value.place else None
    # mini-swe-agent logs no offer, and SWE-agent's is a part of its settings.
    offered = run.tools if run.format in ("atif", "inspect", "openhands") else None
    if offered is not None:
        yield from _against_offer(case, offered, True, "the model was offered")
    if recorded and recorded.place:
        names = [] if recorded.value == NONE else list(recorded.value)
        is_whole = case.drafted("/tool/open_list") is not True
        for sign in _against_offer(case, names, is_whole, "the record lists"):
            # Settings name a tool's factory, which need not be the name that the model sees.
            if offered is None or not lacking(names, offered):
                yield sign._replace(
                    basis="config", file=recorded.place.file, key=recorded.place.key
                )
    elif value and offered is None and is_released_code(case):
        yield from _against_release(case, [] if value.value == NONE else list(value.value))
    yield from _against_calls(case, offered or ())


def _against_release(case: Case, names: list[str]) -> Iterator[Sign]:
    """Compare with a tool's fixed list. A card may have its own name for the shell."""
    if any(call.name not in names and surely_ran(step, call) for step, call in case.calls()):
        return
    shells = [name for name in case.claims.members(TOOLS) if _SHELL_NAME.search(name)]
    alias = shells[0] if len(shells) == 1 and shells[0] not in names else None
    names = [alias if alias and _SHELL_NAME.search(name) else name for name in names]
    is_whole = case.drafted("/tool/open_list") is not True
    for sign in _against_offer(case, names, is_whole, RELEASE_GIVES):
        if sign.stance == Stance.CONTRADICTS or (sign.stance == Stance.CONFIRMS and not alias):
            yield sign._replace(basis="default")


def _against_offer(case: Case, names: Sequence[str], is_whole: bool, verb: str) -> Iterator[Sign]:
    declared, controls = case.claims.members(TOOLS), control_tools(case)
    text = f"{verb} {named(names) or 'no tool'}"
    if not declared and case.claims.get(TOOLS) != NONE:
        yield Sign(
            TOOLS, Stance.INCONCLUSIVE if case.claims.get(TOOLS) else Stance.UNDISCLOSED, text
        )
        return
    extra, missing = lacking(names, declared), lacking(declared, names)
    yield from _left_out(extra, verb, None)
    acting = lacking(extra, controls)
    owed = [name for name in lacking(missing, controls) if _is_always_offered(case, name)]
    renamed = [name for name in missing if _may_be_renamed(case, name)]
    if acting and len(acting) > len(renamed) and _is_closed(case):
        yield Sign(TOOLS, Stance.CONTRADICTS, f"{verb} {named(acting)} as well")
    if is_whole and (absent := lacking(owed, renamed)):
        yield Sign(TOOLS, Stance.CONTRADICTS, f"{text}, and not {named(absent)}")
    is_met = not missing and ((is_whole and not acting) or not _is_closed(case))
    yield Sign(TOOLS, Stance.CONFIRMS if is_met else Stance.INCONCLUSIVE, text)


def _is_closed(case: Case) -> bool:
    return case.claims.get("/tool/open_list") in (None, False)


def _is_always_offered(case: Case, name: str) -> bool:
    delegates = case.claims.members("/scheduling/delegation").values()
    return (
        case.claims.get("/tool/selection") in (None, "all")
        and case.claims.members(TOOLS)[name].get("source") in (None, "harness")
        # A sub-agent that does not list its tools may have any.
        and all(isinstance(its := d.get("tools"), list) and name not in its for d in delegates)
    )


def _may_be_renamed(case: Case, name: str) -> bool:
    # The settings do list it, so the model may have been offered it under another name.
    value = case.draft.values.get(TOOLS) if case.draft else None
    is_recorded = value is not None and value.basis != "default" and isinstance(value.value, dict)
    return is_recorded and name in case.drafted(TOOLS)


def _left_out(names: Sequence[str], verb: str, step: int | None) -> Iterator[Sign]:
    for name in names:
        shown = named([name])
        yield Sign(pointers.join(TOOLS, shown.strip("`")), Stance.UNDISCLOSED, f"{verb} it", step)


def _against_calls(case: Case, offered: Sequence[str]) -> Iterator[Sign]:
    run, declared = case.run, case.claims.members(TOOLS)
    # Without a list of its commands, SWE-agent's log cannot tell a tool from a program.
    has_no_names = run.format == "swe-agent" and run.tools is None
    is_made_up = has_no_names or case.is_terminus or run.format == "mini-swe-agent"
    first: dict[str, int] = {}
    for step, call in case.calls():
        name = "bash" if has_no_names else call.name
        if name not in first and surely_ran(step, call):
            first[name] = step.number
    if not first:
        return
    if not declared and case.claims.get(TOOLS) != NONE:
        stance = Stance.INCONCLUSIVE if case.claims.get(TOOLS) else Stance.UNDISCLOSED
        if not offered:
            yield Sign(
                TOOLS, stance, f"the model called {named(sorted(first))}", min(first.values())
            )
        return
    # An offered tool has been judged with the offer.
    unlisted = lacking(first, [*declared, *offered])
    if is_made_up and (any(map(_SHELL_NAME.search, declared)) or (has_no_names and declared)):
        unlisted = lacking(unlisted, ["bash", "bash_command"])
    for name in unlisted:
        yield from _left_out([name], "the model called", first[name])
        if _is_closed(case) and name not in control_tools(case):
            yield Sign(TOOLS, Stance.CONTRADICTS, f"a call to {named([name])} ran", first[name])
    if not unlisted and not offered:
        text = f"the model called only {named(sorted(first))}, but the log does not list its tools"
        yield Sign(TOOLS, Stance.INCONCLUSIVE, text)


def parallel_calls(case: Case) -> Iterator[Sign]:
    """Check whether one reply may hold several calls."""
    pointer = "/tool/parallel_calls"
    for step in case.run.steps:
        together = step.calls if len(step.calls) > 1 and not step.merged else []
        if (ran := sum(surely_ran(step, call) for call in together)) > 1:
            text = f"{ran} calls of one reply ran"
            value = case.draft.values.get(pointer) if case.draft else None
            if value and value.place and value.place.found is False and case.draft_agrees(pointer):
                yield Sign(
                    pointer, Stance.DEPARTS, f"{text}, though one was asked for", step.number
                )
            else:
                yield from case.shows(pointer, True, text, step.number)
            return
    if case.claims.get(pointer) is not None and any(step.calls for step in case.run.steps):
        yield Sign(pointer, Stance.UNREACHED, "no reply had several calls that ran")
