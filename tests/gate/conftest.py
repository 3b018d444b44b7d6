import json
import shutil

import pytest

from tests.support import ROOT

LEADERBOARD = ROOT / "examples" / "leaderboard"


@pytest.fixture
def submission(tmp_path):
    """A copy of an honest submission, with one trajectory."""
    honest = LEADERBOARD / "submissions" / "accepted" / "shell-agent-model-a"
    return shutil.copytree(honest, tmp_path / "submission")


@pytest.fixture
def gate(cli, tmp_path):
    """Run the gate under the example's policy, or one with these lines, and return its errors."""

    def run(folder, lines=None):
        policy = LEADERBOARD / "policy.yaml"
        if lines is not None:
            (policy := tmp_path / "policy.yaml").write_text(
                f"spec: harnesscard-policy/1.0\n{lines}"
            )
        result = cli("gate", folder, "--policy", policy, "--format", "json")
        report = json.loads(result.stdout)
        errors = [finding for finding in report["findings"] if finding["severity"] == "error"]
        assert (result.exit_code, report["accepted"]) == ((1, False) if errors else (0, True))
        return errors

    return run
