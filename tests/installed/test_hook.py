"""The real pre-commit, in a new repository, installing the hook from a git URL."""

import os
import sys

from tests.installed.running import git, run
from tests.support import EXAMPLE_CARDS, ROOT

CONFIG = "repos:\n  - repo: {}\n    rev: v1\n    hooks:\n      - id: harnesscard\n"
DRAFTING = (
    "      - id: harnesscard\n"
    "        entry: harnesscard draft agent.yaml --harness-version 2.4.6 -o drafted.yaml\n"
)
BINDING = (
    "\nnotes:\n  /execution/max_steps:\n    source: {file: agent.yaml, pointer: /step_limit}\n"
)


def test_the_hook_passes_a_real_card_and_stops_a_typo_and_a_changed_config(project, tmp_path):
    repository = tmp_path / "harness"
    repository.mkdir()
    environment = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "hooks")}
    real = (EXAMPLE_CARDS / "mini-swe-agent-2.4.6.yaml").read_text(encoding="utf-8")
    card = real.partition("\nnotes:\n")[0] + BINDING

    def commit(files, expected):
        for name, text in files.items():
            (repository / name).write_text(text, encoding="utf-8")
        run(git("add", "."), repository)
        return run(git("commit", "-m", "Change"), repository, expected, env=environment)

    run(git("init"), repository)
    (repository / ".pre-commit-config.yaml").write_text(CONFIG.format(project.as_uri()))
    run([sys.executable, "-m", "pre_commit", "install"], repository, env=environment)
    assert "Passed" in commit({"card.yaml": card, "agent.yaml": "step_limit: 250\n"}, 0)

    typo = card.replace("max_steps: 250", "max_step: 250")
    assert "did you mean `max_steps`?" in commit({"card.yaml": typo}, 1)

    refusal = commit({"card.yaml": card, "agent.yaml": "step_limit: 75\n"}, 1)
    assert run(git("diff", "--cached", "--name-only"), repository) == "agent.yaml\n"
    assert "the card says `250`, but `agent.yaml` at `/step_limit` has `75`" in refusal

    # Lint does not watch this key, so only drafting again notices it.
    config = (ROOT / "examples/configs/mini-swe-agent/agent.yaml").read_text(encoding="utf-8")
    hooks = CONFIG.format(project.as_uri()) + DRAFTING
    commit({"card.yaml": real, "agent.yaml": config, ".pre-commit-config.yaml": hooks}, 0)
    commit({}, 0)
    added = config.replace("    temperature:", "    top_k: 5\n    temperature:")
    assert "/extensions/mini-swe-agent/top_k" in commit({"agent.yaml": added}, 1)
