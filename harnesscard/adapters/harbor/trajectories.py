"""Read ATIF: one file as it stands, or a Harbor trial's folder with all the parts of its run."""

import re
from collections.abc import Iterator
from pathlib import Path

from harnesscard.adapters.harbor.atif import AtifReader, usage_of
from harnesscard.adapters.source import Source
from harnesscard.adapters.transcripts import (
    Json,
    as_count,
    as_name,
    as_object,
    as_text,
    as_time,
    reading,
)
from harnesscard.files import FileError
from harnesscard.trajectories.record import Helper, Limit, Trajectory

_IN_TRIAL = Path("agent", "trajectory.json")
_TIMED_OUT = re.compile(r"timed out after (\d+(?:\.\d+)?) seconds")
_LIMITS: dict[str | None, Limit] = {
    "AgentTimeoutError": "time",
    "ContextLengthExceededError": "context",
}


def detect(source: Source) -> bool:
    """Tell whether this is an ATIF file, or a trial's folder that holds one."""
    if source.is_folder:
        return (source.path / _IN_TRIAL).is_file()
    return source.has_keys("schema_version") and str(source.data["schema_version"])[:5] == "ATIF-"


def read(source: Source) -> Iterator[Trajectory]:
    """Yield the one run. A trial's `result.json` gives its task, its ending and its settings."""
    first = source.at(source.path / _IN_TRIAL) if source.is_folder else source
    if not detect(first):
        raise FileError(first.path, "this is not ATIF: `schema_version` must start with `ATIF-`")
    reader = AtifReader(first)
    trial = _trial_of(first.path)
    if trial is not None:
        _follow_links(reader, first)
    run = reader.finish()
    if trial is not None:
        _add_result(run, source.at(trial / "result.json"))
    yield run


def read_result(source: Source) -> Trajectory | None:
    """Return a trial that left no trajectory as a run without steps; None for any other file."""
    if not source.has_keys("trial_name", "agent_info"):
        return None
    with reading(source.path, "/agent_info"):
        agent = as_object(source.data["agent_info"])
        run = Trajectory(str(source), "atif", as_name(agent.get("name")) or "", frozenset())
        run.version = as_name(agent.get("version"))
        run.model = as_name(as_object(agent.get("model_info")).get("name"))
    _add_result(run, source)
    return run


def _trial_of(path: Path) -> Path | None:
    whole = path.absolute()
    if whole.parts[-2:] != _IN_TRIAL.parts:
        return None
    return path.parents[1] if len(path.parts) > 1 else whole.parents[1]


def _follow_links(reader: AtifReader, first: Source) -> None:
    def beside(name: str) -> Source | None:
        # Only the name counts, so that a link cannot lead out of the trial.
        path = first.path.parent / Path(name).name
        return first.at(path) if path.is_file() else None

    seen = {first.path.name}
    while reader.continued and (part := beside(reader.continued)) and part.path.name not in seen:
        seen.add(part.path.name)
        reader.read(part)
    for name in reader.linked_files:
        if linked := beside(name):
            with reading(linked.path, "/agent"):
                document = as_object(linked.data)
                agent = as_object(document.get("agent"))
                role = as_name(agent.get("name")) or "sub-agent"
                model = as_name(agent.get("model_name"))
                reader.helpers.append(Helper(role, model, usage_of(document)))


def _add_result(run: Trajectory, source: Source) -> None:
    if not source.path.is_file():
        # Harbor writes the config when a trial starts, and the result when it ends.
        run.cut_off = run.cut_off or source.path.with_name("config.json").is_file()
        return
    with reading(source.path, "the trial's result"):
        result: Json = as_object(source.data)
        run.settings = source.path
        run.task = as_name(result.get("task_name")) or run.task
        exception = as_object(result.get("exception_info"))
        run.error = as_name(exception.get("exception_type"))
        run.exit_status = run.error or "finished"
        run.limit = _LIMITS.get(run.error)
        stated = _TIMED_OUT.search(as_text(exception.get("exception_message")))
        run.limit_value = float(stated[1]) if stated and run.limit == "time" else None
        run.cut_off = run.cut_off or run.error == "CancelledError"
        metadata = as_object(as_object(result.get("agent_result")).get("metadata"))
        run.model_calls = as_count(metadata.get("n_episodes"))
        phase = as_object(result.get("agent_execution"))
        start, end = as_time(phase.get("started_at")), as_time(phase.get("finished_at"))
        if start is not None and end is not None:
            run.seconds = end - start
