"""Fresh runs of the real mini-swe-agent, through draft, tag and analyze."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import harnesscard
from tests.native.support import analysis

NUMBERS = (2, 3, 4)
# The largest number that each scripted model squares correctly.
MODELS = {"strong": 3, "weak": 2}


class ScriptedModel(BaseHTTPRequestHandler):
    """Answer as a chat completions API does: write the answer to a file, then submit."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        number = int(re.search(r"the square of (\d+)", json.dumps(request["messages"]))[1])
        factor = number if number <= MODELS[request["model"]] else 0
        command = f"echo $(({number} * {factor})) > answer.txt"
        if request["messages"][-1]["role"] == "tool":
            command = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
        function = {"name": "bash", "arguments": json.dumps({"command": command})}
        calls = [{"id": "call", "type": "function", "function": function}]
        message = {"role": "assistant", "content": "Next.", "tool_calls": calls}
        reply = {
            "id": "reply",
            "object": "chat.completion",
            "created": 0,
            "model": request["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}],
            "usage": {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12},
        }
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


@pytest.fixture(scope="module")
def api():
    with HTTPServer(("127.0.0.1", 0), ScriptedModel) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def solve(run_tool, api, model, number, folder):
    """Run one task, and grade it: mini-swe-agent records no verdict."""
    work = folder / "work" / f"square-{number}"
    work.mkdir(parents=True)
    settings = (
        "mini.yaml",
        "agent.step_limit=7",
        "model.cost_tracking=ignore_errors",
        f"model.model_kwargs.api_base={api}",
        "model.model_kwargs.api_key=unused",
    )
    run_tool(
        *("-m", "minisweagent.run.mini", "--agent-class", "default", "--model", f"openai/{model}"),
        *(word for setting in settings for word in ("--config", setting)),
        *("--task", f"Write the square of {number} to answer.txt."),
        *("--output", folder / "trajs" / f"square-{number}.traj.json"),
        cwd=work,
    )
    return (work / "answer.txt").read_text().strip() == str(number * number)


@pytest.fixture(scope="module")
def submissions(run_tool, api, tmp_path_factory):
    """A folder for each model, laid out as a SWE-bench submission."""
    root = tmp_path_factory.mktemp("mini")
    for model in MODELS:
        folder = root / f"20260101_{model}"
        solved = {f"square-{n}": solve(run_tool, api, model, n, folder) for n in NUMBERS}
        report = {
            "total_instances": len(solved),
            "resolved_ids": [task for task, passed in solved.items() if passed],
            "unresolved_ids": [task for task, passed in solved.items() if not passed],
        }
        (folder / "results").mkdir()
        for file in (folder / "results" / "results.json", folder / "report.json"):
            file.write_text(json.dumps(report))
    return root


def check(report, fingerprint):
    scores = {cell["model"]: cell["score"] for cell in report["cells"]}
    assert scores == pytest.approx({"openai/strong": 200 / 3, "openai/weak": 100 / 3})
    assert {cell["fingerprint"] for cell in report["cells"]} == {fingerprint}
    assert [pair["harness"] for pair in report["pairs"]] == ["mini-swe-agent"]


@pytest.fixture
def card(cli, submissions, tmp_path):
    path = tmp_path / "card.yaml"
    trajectory = submissions / "20260101_strong" / "trajs" / "square-2.traj.json"
    assert cli("draft", trajectory, "-o", path).exit_code == 0
    return path


def test_draft_then_tag_then_analyze(cli, submissions, card, tmp_path):
    assert cli("lint", card).exit_code == 0
    assert harnesscard.load(card).get("/execution/max_steps") == 7
    assert harnesscard.load(card).get("/harness/version") == "2.4.6"
    for model in MODELS:
        report = submissions / f"20260101_{model}" / "report.json"
        names = ("--model", f"openai/{model}", "--benchmark", "squares")
        output = tmp_path / "tagged" / f"{model}.json"
        assert cli("tag", report, "--card", card, *names, "-o", output).exit_code == 0
    check(analysis(cli, tmp_path / "tagged"), harnesscard.load(card).fingerprint)


def test_submissions_with_trajectories_need_no_preparation(cli, submissions, card):
    check(analysis(cli, submissions), harnesscard.load(card).fingerprint)
