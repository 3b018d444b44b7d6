"""The command's exit codes and reports."""

import json

import pytest

from tests.support import COMPLETE_CARD, COMPLETE_FINGERPRINT

STOPPING = ("time_limit, cost_limit]", "stuck, cost_limit]")


def test_json_has_the_verdict_and_the_changes(cli, write_card):
    result = cli("diff", COMPLETE_CARD, write_card(STOPPING), "--format", "json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["version"], report["verdict"]) == (1, 1, "different")
    assert report["old"] == {"harness": "example-agent 2.1.0", "fingerprint": COMPLETE_FINGERPRINT}
    assert report["changes"] == [
        {
            "pointer": "/scheduling/stopping",
            "layer": "scheduling",
            "kind": "changed",
            "old": ["cost_limit", "step_limit", "submit", "time_limit"],
            "new": ["cost_limit", "step_limit", "stuck", "submit"],
        }
    ]


@pytest.mark.parametrize(
    ("edit", "code", "opening"),
    [
        (("A single-loop", "One"), 0, "Same:"),
        (("name: example-agent", "name: other"), 1, "Renamed:"),
        (("  memory: none\n", ""), 1, "Unknown:"),
        (STOPPING, 1, "Different: 1 disclosed setting changed (scheduling)"),
    ],
)
def test_the_report_opens_with_the_verdict(cli, write_card, edit, code, opening):
    result = cli("diff", COMPLETE_CARD, write_card(edit))
    assert result.exit_code == code
    assert result.stdout.startswith(opening)
    assert "\x1b" not in result.stdout


@pytest.mark.parametrize("format_name", ["text", "markdown", "html"])
def test_a_set_shows_what_it_gained_and_lost(cli, write_card, format_name):
    new = write_card(STOPPING, ("human_approval: none", "human_approval: [plan]"))
    report = cli("diff", COMPLETE_CARD, new, "--format", format_name).stdout
    assert all(words in report for words in ("gained stuck", "lost time_limit", "gained plan"))


@pytest.mark.parametrize("format_name", ["text", "markdown", "html"])
def test_same_still_names_what_neither_card_discloses(cli, write_card, format_name):
    card = write_card(("network: none", "network: undisclosed"))
    report = cli("diff", card, card, "--format", format_name).stdout
    assert "For 1 of the 43 core fields neither card discloses a value" in report
    assert "execution (network)" in report


def test_digests_are_never_cut_to_look_alike(cli, write_card):
    report = cli("diff", COMPLETE_CARD, write_card(("fe8437", "fe8430"))).stdout
    assert "fe8437 → sha256:" in report
    assert "fe8430" in report


def test_an_extension_shows_its_types(cli, write_card):
    old = write_card(("notes:", 'extensions: {lab: {a: "1", b: null}}\nnotes:'))
    new = write_card(("notes:", "extensions: {lab: {a: 1}}\nnotes:"), name="b.yaml")
    report = cli("diff", old, new).stdout
    assert '"1" → 1' in report
    assert "null → undisclosed" in report


def test_an_invalid_or_missing_card_exits_2(cli, write_card):
    for bad in (write_card(("max_steps: 250", "max_step: 250")), "missing.yaml"):
        result = cli("diff", COMPLETE_CARD, bad)
        assert (result.exit_code, result.stdout) == (2, "")
        assert str(bad) in result.stderr


def test_the_output_never_replaces_a_card(cli, write_card):
    card = write_card()
    assert cli("diff", COMPLETE_CARD, card, "-o", card).exit_code == 2
    assert card.read_bytes() == COMPLETE_CARD.read_bytes()
