"""`render --update` and `--check`."""

import pytest

import harnesscard
from tests.support import COMPLETE_CARD

START, END = "<!-- harnesscard:start -->", "<!-- harnesscard:end -->"
BEFORE, AFTER = f"# Café\n\n```\n{START}\n```\n\n{START}\n", f"{END}\nNo final line break"


@pytest.fixture
def readme(tmp_path):
    path = tmp_path / "README.md"
    path.write_text(BEFORE + "stale\n" + AFTER, encoding="utf-8")
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_the_block_changes(cli, readme, encoding, line_end):
    def saved(text):
        return text.replace("\n", line_end).encode(encoding)

    readme.write_bytes(saved(BEFORE + AFTER))
    assert cli("render", COMPLETE_CARD, "--update", readme).exit_code == 0
    assert readme.read_bytes() == saved(f"{BEFORE}\n{harnesscard.render(COMPLETE_CARD)}\n{AFTER}")
    assert cli("render", COMPLETE_CARD, "--update", readme, "--check").exit_code == 0


@pytest.mark.parametrize("option", ["--update", "--output"])
def test_check_fails_on_a_stale_file_and_writes_nothing(cli, readme, write_card, option):
    target = readme if option == "--update" else readme.with_name("card.html")
    assert cli("render", COMPLETE_CARD, option, target, "--check").exit_code == 1
    cli("render", COMPLETE_CARD, option, target)
    written = target.read_bytes()
    assert cli("render", COMPLETE_CARD, option, target, "--check").exit_code == 0
    result = cli(
        "render", write_card(("max_steps: 250", "max_steps: 9")), option, target, "--check"
    )
    assert (result.exit_code, target.read_bytes()) == (1, written)
    assert f"{target} is stale" in result.stderr


def test_a_card_that_quotes_a_marker_cannot_end_the_block(cli, readme, write_card):
    card = write_card(("A single-loop coding agent with a shell and an editor.", f'"{END}"'))
    cli("render", card, "--update", readme)
    assert cli("render", card, "--update", readme, "--check").exit_code == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# Title\n", f"add the line {START}"),
        (f"{START}\nprose\n", "found start on line 1"),
        (f"{END}\n{START}\n", "found end on line 1, start on line 2"),
        (f"{START}\n{END}\n" * 2, "start on line 3"),
    ],
)
def test_markers_that_do_not_pair_leave_the_file_alone(cli, readme, text, cause):
    readme.write_text(text)
    result = cli("render", COMPLETE_CARD, "--update", readme)
    assert (result.exit_code, readme.read_text()) == (2, text)
    assert cause in result.stderr


def test_output_replaces_neither_a_marked_file_nor_a_card(cli, readme, write_card):
    for precious in (readme, write_card()):
        before = precious.read_bytes()
        assert cli("render", COMPLETE_CARD, "-o", precious).exit_code == 2
        assert precious.read_bytes() == before


def test_options_that_do_not_fit_together_are_refused(cli, readme):
    assert cli("render", COMPLETE_CARD, "--check").exit_code == 2
    assert cli("render", COMPLETE_CARD, "--update", readme, "--format", "html").exit_code == 2
