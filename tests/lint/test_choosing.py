"""Which files are checked, and by which rules."""

import json
import subprocess

import pytest
import yaml

from tests.support import card_text

TODO, SLOW = ("name: example-agent", "name: TODO"), ("seconds: 60", "seconds: 7200")
TYPO = ("max_steps: 250", "max_step: 250")


@pytest.fixture
def found(cli):
    def run(*arguments, key="rule"):
        report = json.loads(cli("lint", "--format", "json", *arguments).stdout)
        return [finding[key] for finding in report["findings"]]

    return run


def test_flags_select_and_ignore_rules(found, write_card):
    card = write_card(TODO, SLOW)
    assert found(card) == ["placeholder", "step-outlasts-task"]
    assert found(card, "--select", "placeholder") == ["placeholder"]
    assert found(card, "--ignore", "placeholder,secret") == ["step-outlasts-task"]


def test_an_invalid_card_cannot_be_made_to_pass(cli, found, write_card):
    card = write_card(("max_steps: 250", "max_step: 250  # harnesscard: ignore[unknown-field]"))
    assert found(card, "--select", "placeholder") == ["unknown-field"]
    result = cli("lint", card, "--ignore", "unknown-field")
    assert result.exit_code == 2
    assert "cannot be turned off" in result.stderr


def test_pyproject_sets_rules_for_the_cards_under_it(cli, found, write_card, tmp_path):
    card = write_card(TODO, SLOW, name="cards/card.yaml")
    settings = '[tool.harnesscard]\nignore = ["step-outlasts-task"]\nstrict = true\n'
    (tmp_path / "pyproject.toml").write_text(settings)
    assert found(card) == ["placeholder"]
    assert cli("lint", card).exit_code == 1
    assert found(card, "--select", "step-outlasts-task") == ["step-outlasts-task"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('ignore = ["placehodler"]', "did you mean `placeholder`"),
        ('ignore = "placeholder"', "must be a list"),
        ("ignores = []", "`ignores` is not a setting"),
        ("ignore = [", "not valid TOML"),
    ],
)
def test_bad_settings_name_their_file_and_cause(cli, write_card, tmp_path, line, cause):
    (tmp_path / "pyproject.toml").write_text(f"[tool.harnesscard]\n{line}\n")
    result = cli("lint", write_card())
    assert result.exit_code == 2
    assert "pyproject.toml" in result.stderr
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("name", "is_silent"),
    [
        ("name: TODO  # harnesscard: ignore[placeholder]", True),
        ("# harnesscard: ignore[secret, placeholder]\n  name: TODO", True),
        ("name: TODO  # harnesscard: ignore[secret]", False),
        ('name: "TODO # harnesscard: ignore[placeholder]"', False),
        ("revision: a  # harnesscard: ignore[placeholder]\n  name: TODO", False),
    ],
)
def test_a_comment_silences_one_rule_on_one_line(found, write_card, name, is_silent):
    assert found(write_card((TODO[0], name))) == ([] if is_silent else ["placeholder"])


@pytest.mark.parametrize("in_git", [True, False])
def test_a_folder_stands_for_its_cards_even_broken_ones(found, tmp_path, monkeypatch, in_git):
    inline_card = yaml.safe_load(card_text(TYPO))
    cards = {
        "any/name.yml": card_text(TYPO),
        "broken.yaml": card_text(("docker", "[docker")),
        "card.yaml": card_text(("spec:", "sepc:")),
        "harnesscard.yaml": "",
        "one-line.json": json.dumps(inline_card),
    }
    others = {
        "fixtures/bad.yaml": card_text(TYPO),
        "pyproject.toml": '[tool.harnesscard]\nexclude = ["fixtures"]\n',
        "result.json": json.dumps({"card": inline_card, "spec": "harnesscard-results/1.0"}),
        "hooks.yaml": "repos:\n- hooks: [{id: harnesscard}]\n",
        "scorecard.yaml": "jobs: {}\n",
    }
    for name, text in (cards | others).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    if in_git:
        subprocess.run(["git", "init", "-q"], check=True)
    assert found(key="file") == list(cards)


def test_a_folder_with_no_card_does_not_pass(cli, tmp_path):
    result = cli("lint", tmp_path)
    assert result.exit_code == 2
    assert "no card" in result.stderr
