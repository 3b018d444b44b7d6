"""Files that were stored with a release open in every later one. Never edit a release's folder."""

import json
from hashlib import sha256
from pathlib import Path

import pytest
import yaml

import harnesscard
from harnesscard.analysis import compare_locked, read_results
from tests.support import ROOT

RELEASES = sorted((Path(__file__).parent / "releases").iterdir())
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def stored_fingerprint(release):
    """The JavaScript implementation of the spec computed it."""
    return json.loads((release / "results.json").read_text())["fingerprint"]


def test_the_card_opens_whole_with_its_fingerprint(release):
    card = harnesscard.load(release / "card.yaml")
    assert card.to_dict() == yaml.safe_load((release / "card.yaml").read_bytes())
    assert card.fingerprint == stored_fingerprint(release)
    assert [f for f in harnesscard.lint(release / "card.yaml") if f.severity == "error"] == []


def test_the_results_open_whole(release):
    (cell,) = compare_locked(read_results(release / "results.json")).cells
    assert (cell.model, cell.settings) == ("model-a", {"reasoning_effort": "high"})
    assert (cell.score, cell.score_errors_dropped, cell.cost) == (62.5, 87.5, 0.42)
    assert (cell.tasks, cell.trials, cell.errors) == (2, 4, 1)
    assert cell.fingerprint == stored_fingerprint(release)


def test_the_policy_still_accepts_them(release, cli):
    result = cli("gate", release, "--policy", release / "policy.yaml", "--format", "json")
    assert json.loads(result.stdout)["accepted"]


def test_the_released_schemas_have_not_changed(release):
    files = sorted((ROOT / "schemas" / release.name).iterdir())
    sums = [f"{sha256(path.read_bytes()).hexdigest()}  {path.name}" for path in files]
    assert sums == (release / "schemas.sha256").read_text().splitlines()
