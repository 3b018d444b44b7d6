"""The steps of an ATIF document. Errors are outside that standard, so they come from `extra`."""

import re
from typing import Any

from harnesscard.adapters.source import Source
from harnesscard.adapters.transcripts import (
    Json,
    argument_text,
    as_count,
    as_list,
    as_name,
    as_number,
    as_object,
    as_objects,
    as_text,
    as_time,
    reading,
    shell_command,
    span_of,
    total,
    walk,
)
from harnesscard.files import FileError
from harnesscard.text import series
from harnesscard.trajectories.record import (
    ON_REQUEST,
    Call,
    Compaction,
    Cut,
    Helper,
    Kind,
    Step,
    Trajectory,
    Usage,
)
from harnesscard.trajectories.recorder import Recorder

_PARSE_ERROR = "Previous response had parsing errors"
_WARNING = "Previous response had warnings"
_SUMMARISED = "Performed context summarization"
_TERMINUS_CUT = re.compile(r"\[\.\.\. output limited to (\d{1,15}) bytes; (\d{1,15}) interior")
_CLAUDE_FLAG = "tool_result_is_error"
_SHOWN_BY = {
    "exit_code": Kind.FAILED_CALL,
    "is_error": Kind.FAILED_CALL,
    _CLAUDE_FLAG: Kind.FAILED_CALL,
    "timed_out": Kind.TIMEOUT,
}


def usage_of(document: Json) -> Usage:
    """Return the totals that a document states."""
    totals = as_object(document.get("final_metrics"))
    return Usage(
        as_count(totals.get("total_prompt_tokens")),
        as_count(totals.get("total_completion_tokens")),
        as_number(totals.get("total_cost_usd")),
    )


def _tool_name(definition: Json) -> str:
    return as_name(as_object(definition.get("function", definition)).get("name")) or ""


class AtifReader:
    """Reads a document, and then any that continue it, into one trajectory."""

    def __init__(self, source: Source) -> None:
        self.continued: str | None = None
        self.linked_files: list[str] = []
        self.helpers: list[Helper] = []
        self._compactions: list[Compaction] = []
        self._prompts: list[str] = []
        self._flags_seen: set[str] = set()
        self._marks_boundaries = self._context_lost = False
        self._source = source
        with reading(source.path, "/agent"):
            agent = as_object(source.data.get("agent"))
            name = as_name(agent.get("name"))
            if name is None:
                raise FileError(source.path, "/agent has no `name`")
            self._terminus = name.startswith("terminus")
            # A terminal's screen is never empty.
            self._shows = {Kind.TRACEBACK} if self._terminus else set(ON_REQUEST)
            self._shows.update(
                map(self._kind, as_list(as_object(agent.get("extra")).get("detects")))
            )
            temperature = as_object(agent.get("extra")).get("temperature")
            stated = self._terminus and type(temperature) in (int, float)
            self._sampling = {"temperature": temperature} if stated else None
            run = self.run = Trajectory(str(source), "atif", name, frozenset())
            run.version, run.model = as_name(agent.get("version")), as_name(agent.get("model_name"))
            run.tools = tuple(map(_tool_name, as_objects(agent.get("tool_definitions")))) or None
        if name == "terminus-2":
            self._shows.add(Kind.MALFORMED_OUTPUT)
        elif name == "claude-code":
            self._shows.add(Kind.FAILED_CALL)
        self._recorder = Recorder(run)
        self.read(source)

    def read(self, source: Source) -> None:
        """Add a document's steps."""
        self._source, run = source, self.run
        with reading(source.path, "the document"):
            document = as_object(source.data)
            extra = as_object(document.get("extra"))
            run.task = as_name(extra.get("task_id")) or run.task
            run.patch = as_text(extra.get("patch")) or run.patch
            run.exit_status = as_name(extra.get("exit_status"))
            run.usage = usage_of(document)
            self.continued = as_name(document.get("continued_trajectory_ref"))
            run.cut_off = self.continued is not None or extra.get("cut_off") is True
            for embedded in as_objects(document.get("subagent_trajectories")):
                agent = as_object(embedded.get("agent"))
                role, model = as_name(agent.get("name")), as_name(agent.get("model_name"))
                self.helpers.append(Helper(role or "sub-agent", model, usage_of(embedded)))
        if not document.get("steps"):
            raise FileError(source.path, "this ATIF trajectory has no `steps`")
        # Version 1.7 gave producers a way to mark a compaction.
        early = re.fullmatch(r"ATIF-v1\.[0-6]", str(document.get("schema_version")))
        self._marks_boundaries |= self._terminus or not early
        # A continuation starts with a copy of what the context held.
        self._recorder.replace([])
        walk(source.path, document["steps"], "/steps", self._entry)

    def finish(self) -> Trajectory:
        """Return the trajectory."""
        run = self.run
        flagged = {kind for flag, kind in _SHOWN_BY.items() if flag in self._flags_seen}
        run.shows = frozenset(self._shows | flagged)
        run.helpers = self.helpers or None
        run.linked = tuple(self.linked_files)
        run.seconds = span_of(run.steps)
        run.model = run.model or next((step.model for step in run.steps if step.model), None)
        if run.usage == Usage():
            run.usage = total([step.usage for step in run.steps])
        if self._marks_boundaries:
            run.compactions = self._compactions
            run.basis = None if self._context_lost else "approximate"
        return run

    def _kind(self, name: Any) -> Kind:
        if name not in list(Kind):
            kinds = series((f"`{kind}`" for kind in Kind), "or")
            raise FileError(self._source.path, f"an anomaly's kind must be {kinds}")
        return Kind(name)

    def _entry(self, entry: Json) -> None:
        source, text = entry.get("source"), as_text(entry.get("message"))
        extra = as_object(entry.get("extra"))
        results = as_objects(as_object(entry.get("observation")).get("results"))
        if source == "agent":
            text = self._reply(entry, text, extra, results)
        elif source not in ("system", "user"):
            cause = "`source` must be `system`, `user` or `agent`"
            raise FileError(self._source.path, f"step {as_name(entry.get('step_id'))}: {cause}")
        elif source == "system" and self._boundary(text, extra):
            text = ""
        elif self.run.task_text is None:
            self._prompts.append(text)
            if source == "user":
                self.run.task_text = text
            elif self.run.system_prompt is None:
                self.run.system_prompt = text
        self._recorder.add(text)
        for result in results:
            self._recorder.add(as_text(result.get("content")))
            if links := result.get("subagent_trajectory_ref"):
                paths = (as_name(link.get("trajectory_path")) for link in as_objects(links))
                self.linked_files += filter(None, paths)

    def _boundary(self, text: str, extra: Json) -> bool:
        change = as_object(extra.get("context_management"))
        if self._terminus and text.startswith(_SUMMARISED):
            # Terminus keeps its first prompt, and hands over in the next user step.
            self._recorder.replace(self._prompts)
            self._compactions.append(Compaction(len(self.run.steps), "summary"))
            return True
        if not change or (
            change.get("type") == "injection" and change.get("boundary") != "replace"
        ):
            return False
        self._marks_boundaries = True
        compaction = Compaction(len(self.run.steps))
        compaction.strategy = "trim" if change.get("type") == "pruning" else "summary"
        self._compactions.append(compaction)
        if change.get("boundary") == "replace":
            self._recorder.replace([])
        elif change.get("boundary") != "append":
            # The log does not say which messages went.
            self._context_lost = True
        return True

    def _reply(self, entry: Json, text: str, extra: Json, results: list[Json]) -> str:
        logged = as_objects(entry.get("tool_calls"))
        whole = text
        for item in logged:
            whole += "\n" + argument_text(item.get("arguments"))
        if entry.get("is_copied_context"):
            return whole
        step = self._recorder.step(text)
        metrics = as_object(entry.get("metrics"))
        step.usage = Usage(
            as_count(metrics.get("prompt_tokens")),
            as_count(metrics.get("completion_tokens")),
            as_number(metrics.get("cost_usd")),
        )
        step.model, step.time = as_name(entry.get("model_name")), as_time(entry.get("timestamp"))
        step.progress = as_number(extra.get("progress"))
        step.sampling = self._sampling
        if (effort := entry.get("reasoning_effort")) is not None:
            step.sampling = {**(self._sampling or {}), "reasoning_effort": effort}
        calls: dict[str | None, Call] = {}
        for item in logged:
            name, arguments = as_name(item.get("function_name")) or "", item.get("arguments")
            step.calls.append(Call(name, arguments, shell_command(name, arguments)))
            calls[as_name(item.get("tool_call_id"))] = step.calls[-1]
        for result in results:
            call = calls.get(as_name(result.get("source_call_id")))
            flags = as_object(result.get("extra"))
            if len(logged) == 1 == len(results):
                # Early conversions of Claude Code's logs put the flag on the step.
                call, flags = step.calls[0], extra | flags if _CLAUDE_FLAG in extra else flags
            self._result(step, call, as_text(result.get("content")), flags)
        for stated in as_objects(extra["anomalies"]) if "anomalies" in extra else ():
            kind = self._kind(stated.get("kind"))
            self._shows.add(kind)
            self._recorder.anomaly(step, [kind], "field", as_text(stated.get("message")))
        return whole

    def _result(self, step: Step, call: Call | None, text: str, flags: Json) -> None:
        if call is None:
            step.observation = text if step.observation is None else f"{step.observation}\n{text}"
        result = call or Call("")
        result.output = text
        if self._terminus:
            if text.startswith(_PARSE_ERROR):
                self._recorder.anomaly(step, [Kind.MALFORMED_OUTPUT], "text", text)
                return
            step.repaired = text.startswith(_WARNING) and "AUTO-CORRECTED" in text
            if step.calls and (cut := _TERMINUS_CUT.search(text)):
                step.calls[-1].cut = Cut(int(cut[1]) + int(cut[2]), int(cut[1]), "bytes")
        if flags:
            self._flags_seen.update(flags)
            result.exit_code = as_count(flags.get("exit_code"))
            result.timed_out = flags.get("timed_out") is True
            flagged = flags.get("is_error") is True or flags.get(_CLAUDE_FLAG) is True
            result.failed = flagged or result.timed_out or bool(result.exit_code)
            if call is None and result.failed:
                self.run.stray_results.append(result)
        self._recorder.result(step, result, "field")
