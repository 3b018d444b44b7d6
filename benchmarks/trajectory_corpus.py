"""Simulated trajectories with the shape and vocabulary of real coding runs."""

import json
import keyword
import random
from itertools import accumulate
from pathlib import Path

SIZE = 600_000
_SYLLABLES = ["al", "con", "de", "er", "field", "get", "in", "mod", "re", "set", "test", "ul", "va"]
_SEPARATORS = [" "] * 6 + [", ", ".", "(", ") ", " = ", '"', ": ", "/", "\n    ", "\n        "]


class Simulator:
    """Words follow Zipf's law, and output sizes a log-normal one."""

    def __init__(self) -> None:
        self.random = random.Random(0)
        made = ("".join(self.random.choices(_SYLLABLES, k=2 + n % 3)) for n in range(20_000))
        names = [f"{name}_{n}" if n % 5 == 0 else name for n, name in enumerate(made)]
        words = [*keyword.kwlist, "self", "the", "a", "to", *map(str, range(60)), *names]
        weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
        drawn = self.random.choices(words, cum_weights=weights, k=1_000_000)
        self.source = "".join(word + self.random.choice(_SEPARATORS) for word in drawn)

    def text(self, typical: int) -> str:
        size = min(int(typical * self.random.lognormvariate(0, 0.9)), 9_000)
        start = self.random.randrange(len(self.source) - size)
        return self.source[start : start + size]

    def turn(self, files: list[str]) -> tuple[str, str, str, int]:
        """Return a thought, a command, its output and its exit code."""
        command = f"cd /testbed && cat {self.random.choice(files)} && {self.text(150)}"
        return self.text(150), command, self.text(700), int(self.random.random() < 0.12)

    def mini_swe_agent(self, task: str, files: list[str], patch: str) -> dict:
        """A run of mini-swe-agent 2, which logs each reply and each output more than once."""
        messages = [
            {"role": "system", "content": "You can use a shell."},
            {"role": "user", "content": f"Solve this:\n{self.text(5_000)}"},
        ]
        size = 10_000
        while size < SIZE:
            thought, command, output, code = self.turn(files)
            number = len(messages)
            function = {"arguments": json.dumps({"command": command}), "name": "bash"}
            call = {"index": 0, "function": function, "id": f"call_{number}", "type": "function"}
            reply = {"content": thought, "role": "assistant", "tool_calls": [call]}
            response = {
                "id": f"{task}-{number}",
                "model": "simulated",
                "object": "chat.completion",
                "choices": [{"finish_reason": "tool_calls", "index": 0, "message": reply}],
                "usage": {"completion_tokens": 120, "prompt_tokens": size // 12},
            }
            actions = [{"command": command, "tool_call_id": call["id"]}]
            extra = {"actions": actions, "response": response, "cost": 0.001, "timestamp": number}
            result = {
                "content": f"<returncode>{code}</returncode>\n<output>\n{output}</output>",
                "extra": {"raw_output": output, "returncode": code, "timestamp": number + 1.0},
                "tool_call_id": call["id"],
                "role": "tool",
            }
            messages += [{**reply, "extra": extra}, result]
            size += 1_600 + 2.05 * (len(thought) + len(output)) + 3.15 * len(command)
        ending = {"exit_status": "Submitted", "submission": patch}
        config = {
            "agent": {"instance_template": "Solve this:\n{{task}}", "step_limit": 250},
            "agent_type": "minisweagent.agents.default.DefaultAgent",
            "model": {"model_name": "simulated"},
            "model_type": "minisweagent.models.litellm_model.LitellmModel",
            "environment": {"image": task, "timeout": 60},
            "environment_type": "minisweagent.environments.docker.DockerEnvironment",
        }
        return {
            "info": {"config": config, "mini_version": "2.4.6", **ending},
            "messages": [*messages, {"role": "exit", "content": patch, "extra": ending}],
            "trajectory_format": "mini-swe-agent-1.1",
            "instance_id": task,
        }

    def atif(self, task: str, files: list[str], patch: str) -> dict:
        """A run with compactions. It logs nothing twice, so it has more words for its size."""
        steps = [{"step_id": 1, "source": "user", "message": self.text(5_000)}]
        size = 10_000
        while size < SIZE:
            thought, command, output, code = self.turn(files)
            number = len(steps) + 1
            arguments = {"command": command}
            call = {"tool_call_id": f"c{number}", "function_name": "bash", "arguments": arguments}
            result = {"source_call_id": f"c{number}", "content": output}
            step = {"step_id": number, "source": "agent", "message": thought, "tool_calls": [call]}
            step["observation"] = {"results": [{**result, "extra": {"exit_code": code}}]}
            step["metrics"] = {"prompt_tokens": size // 4, "completion_tokens": 120}
            step["extra"] = {"progress": number // 7}
            if number % 80 == 0:
                step = {"step_id": number, "source": "system", "message": "Compacted."}
                step["observation"] = {"results": [{"content": self.text(3_000)}]}
                step["extra"] = {
                    "context_management": {"type": "compaction", "boundary": "replace"}
                }
            steps.append(step)
            size += 650 + 1.03 * (len(thought) + len(output) + len(command))
        return {
            "schema_version": "ATIF-v1.7",
            "agent": {"name": "simulated", "version": "1", "model_name": "simulated"},
            "steps": steps,
            "extra": {"task_id": task, "patch": patch},
        }


def write_corpus(folder: Path, shape: str, runs: int) -> None:
    """Write runs of one shape, `mini_swe_agent` or `atif`."""
    simulator = Simulator()
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(runs):
        files = [f"src/module_{simulator.random.randrange(99)}/part_{n}.py" for n in range(20)]
        patch = "".join(f"--- a/{file}\n+++ b/{file}\n" for file in files[:3])
        run = getattr(simulator, shape)(f"task-{number}", files, patch)
        (folder / f"{number}.traj.json").write_text(json.dumps(run, indent=2), encoding="utf-8")
