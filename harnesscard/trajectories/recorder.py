"""Build a trajectory step by step, keeping track of what the model's input holds."""

from collections import Counter
from collections.abc import Iterable

from harnesscard.trajectories.record import (
    Anomaly,
    Call,
    Evidence,
    Kind,
    Passage,
    Step,
    Trajectory,
)

_TRACEBACK = "Traceback (most recent call last)"


class Recorder:
    """Readers describe the next input with `add`, `remove` or `replace`, and then call `step`."""

    def __init__(self, trajectory: Trajectory) -> None:
        self.trajectory = trajectory
        self._held: dict[str, list[Passage]] = {}
        self._entering: list[Passage] = []
        self._new_signals: list[tuple[Anomaly, str]] = []
        self._late_signals: list[tuple[Anomaly, str]] = []

    def add(self, text: str) -> None:
        """Put a message into the next input."""
        if text:
            passage = Passage(text, len(self.trajectory.steps) + 1)
            self._held.setdefault(text, []).append(passage)
            self._entering.append(passage)

    def remove(self, text: str) -> None:
        """Take a message out of the next input."""
        if copies := self._held.get(text):
            copies.pop().leaves = len(self.trajectory.steps) + 1
            if not copies:
                del self._held[text]

    def replace(self, texts: Iterable[str]) -> None:
        """Make the next input hold just these messages."""
        wanted = Counter(texts)
        for text in [*self._held, *(text for text in wanted if text not in self._held)]:
            surplus = len(self._held.get(text, ())) - wanted[text]
            for _ in range(surplus):
                self.remove(text)
            for _ in range(-surplus):
                self.add(text)

    def step(self, reply: str) -> Step:
        """Record a reply to the input as it stands."""
        step = Step(len(self.trajectory.steps) + 1, reply)
        entered = [passage for passage in self._entering if passage.leaves is None]
        self._entering = []
        self.trajectory.passages += entered
        if self._new_signals or self._late_signals:
            self._deliver(step.number, [passage.text for passage in entered])
        self.trajectory.steps.append(step)
        return step

    def anomaly(self, step: Step, kinds: Iterable[Kind], evidence: Evidence, signal: str) -> None:
        """Record an anomaly. An input that holds the text `signal` has delivered it."""
        anomaly = Anomaly(tuple(kinds), evidence)
        step.anomalies.append(anomaly)
        if signal and not signal.isspace():
            self._new_signals.append((anomaly, signal))

    def result(self, step: Step, call: Call, evidence: Evidence, rejected: bool = False) -> None:
        """Record the anomalies of a call that has its result. `rejected` marks a refused edit."""
        output = call.output or ""
        if call.malformed:
            self.anomaly(step, [Kind.MALFORMED_OUTPUT], evidence, output)
        elif call.failed or call.exit_code or call.timed_out or rejected:
            flags = {
                Kind.FAILED_CALL: call.failed or call.exit_code,
                Kind.TIMEOUT: call.timed_out,
                Kind.REJECTED_PATCH: rejected,
            }
            self.anomaly(step, [kind for kind in flags if flags[kind]], evidence, output)
        elif call.output is not None:
            printed = output if call.raw_output is None else call.raw_output
            if not printed or printed.isspace():
                step.anomalies.append(Anomaly((Kind.EMPTY_RESULT,), "field"))
                self._new_signals.append((step.anomalies[-1], output))
        self.scan(step, output)

    def scan(self, step: Step, output: str) -> None:
        """Record a Python traceback in a result."""
        if _TRACEBACK in output:
            self.anomaly(step, [Kind.TRACEBACK], "text", output)

    def _deliver(self, number: int, entered: list[str]) -> None:
        # A repeated complaint may stand where the last one stood, and so not enter anew.
        for anomaly, signal in self._new_signals:
            if not signal or signal in self._held:
                anomaly.delivered = number
            else:
                self._late_signals.append((anomaly, signal))
        self._new_signals = []
        for anomaly, signal in self._late_signals:
            if any(signal in text for text in entered):
                anomaly.delivered = number
        self._late_signals = [pair for pair in self._late_signals if pair[0].delivered is None]
