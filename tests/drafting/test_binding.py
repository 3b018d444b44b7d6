"""A fresh card passes lint, and fails it as soon as its config moves."""

from pathlib import Path

import pytest

from harnesscard import pointers
from harnesscard.card.loading import load
from harnesscard.card.sources import bindings
from harnesscard.rules.drift import source_drift
from tests.drafting.support import HARBOR, MINI, OWN, REAL, SWE, change, errors, read


def moved(value):
    if isinstance(value, bool):
        return not value
    return value + 7 if isinstance(value, int | float) else "moved"


def check_each_binding(cli, case):
    assert cli("draft", *case.arguments, "-o", "cards/card.yaml").exit_code == 0
    assert errors("cards/card.yaml") == []
    card = load("cards/card.yaml")
    places = {(bound.file, bound.place) for bound in bindings(card)}
    assert len(places) >= 5
    for file, place in places:
        path = Path("cards", file)
        before = path.read_bytes()
        change(path, {place: moved(pointers.resolve(read(path), place))})
        assert any(source_drift(card)), place
        path.write_bytes(before)


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize("case", OWN, ids=str)
def test_lint_notices_each_bound_value(cli, case):
    check_each_binding(cli, case)


@pytest.mark.usefixtures("real_project")
@pytest.mark.parametrize("case", REAL, ids=str)
def test_lint_notices_each_bound_value_of_a_real_config(cli, case):
    check_each_binding(cli, case)


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    ("case", "file", "changes", "drifts"),
    [
        (MINI, MINI.file, {"/agent/instance_template": "Fix {{task}}"}, True),
        (MINI, MINI.file, {"/environment/run_args": ["--network=none"]}, True),
        (MINI, MINI.file, {"/model/model_name": "example/model-b"}, False),
        (HARBOR, HARBOR.file, {"/agent_timeout_multiplier": 16}, True),
        (HARBOR, HARBOR.file, {"/agents/0/kwargs/reasoning_effort": "low"}, False),
        (SWE, "swe-agent/tools/notes/config.yaml", {"/tools/list_todos/docstring": "New."}, True),
    ],
)
def test_what_counts_as_drift(cli, case, file, changes, drifts):
    cli("draft", *case.arguments, "-o", "card.yaml")
    change(file, changes)
    assert bool(errors("card.yaml")) is drifts


def test_a_config_outside_the_repository_is_neither_bound_nor_named(cli, project, monkeypatch):
    (project / "elsewhere" / ".git").mkdir(parents=True)
    monkeypatch.chdir(project / "elsewhere")
    result = cli("draft", project / MINI.file, "--harness-version", "2.4.6")
    assert "agent.yaml" not in result.stdout
    assert "No value is bound" in result.stderr


def test_standard_output_is_bound_for_the_working_folder(cli, project):
    (project / "card.yaml").write_text(cli("draft", *MINI.arguments).stdout, encoding="utf-8")
    assert cli("lint", "card.yaml").exit_code == 0
    change(MINI.file, {"/agent/step_limit": 5})
    assert cli("lint", "card.yaml").exit_code == 1
