"""Run Inspect's react agent with scripted models, and print Inspect's own figures as JSON."""

import json

from inspect_ai import Epochs, Task, eval
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, accuracy, includes, scorer
from inspect_ai.tool import bash

SQUARES = [Sample(f"{n}", target=f"={n * n}.", id=f"square-{n}") for n in range(2, 8)]


def scripted(name, largest, fails_on=None):
    """A model that squares numbers in the shell, and gets those above `largest` wrong."""

    def reply(messages, *_):
        number = int(next(message.text for message in messages if message.role == "user"))
        if number == fails_on:
            raise RuntimeError("scripted failure")
        if messages[-1].role == "tool":
            call = ("submit", {"answer": f"={messages[-1].text.strip()}."})
        else:
            factor = number if number <= largest else 0
            call = ("bash", {"command": f"echo $(({number} * {factor}))"})
        output = ModelOutput.for_tool_call(name, *call)
        output.usage = ModelUsage(input_tokens=10, output_tokens=2, total_tokens=12)
        return output

    return get_model(f"mockllm/{name}", custom_outputs=reply)


@scorer(metrics={"right": [accuracy()], "answered": [accuracy()]})
def parts():
    async def score(state, target):
        right = target.text in state.output.completion and state.epoch == 1
        return Score(value={"right": "C" if right else "I", "answered": True})

    return score


def run(model, folder, log_format="eval", **options):
    settings = {"scorer": includes(), "epochs": 2, "message_limit": 20} | options
    task = Task(SQUARES, solver=react(tools=[bash()]), sandbox="local", name="squares", **settings)
    (log,) = eval(
        task, model, log_dir=folder, log_format=log_format, fail_on_error=False, display="none"
    )
    figures = {score.name: score.metrics["accuracy"].value for score in log.results.scores}
    return {"log": log.location, **figures}


if __name__ == "__main__":
    runs = {
        "strong": run(scripted("strong", 6), "logs"),
        "weak": run(scripted("weak", 4, fails_on=7), "logs", "json"),
        "limited": run(scripted("weak", 4), "limited", message_limit=10),
        "parts": run(scripted("strong", 6), "parts", scorer=parts(), epochs=Epochs(2, "max")),
    }
    print(json.dumps(runs))
