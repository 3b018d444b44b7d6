"""Cards at git revisions."""

import json
import os
import subprocess

import pytest

from tests.support import card_text, require_program


def git(*arguments):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    subprocess.run(["git", *author, *arguments], check=True, capture_output=True)


def steps(number):
    return card_text(("max_steps: 250", f"max_steps: {number}"))


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """A repository whose cards are told apart by their step limits."""
    require_program("git")
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    (tmp_path / "sub").mkdir()
    committed = {"card.yaml": 1, "sub/card.yaml": 2, "sub/only here é.yaml": 3}
    for name, number in committed.items():
        (tmp_path / name).write_text(steps(number), encoding="utf-8")
    (tmp_path / "wide.yaml").write_text(steps(4), encoding="utf-16", newline="\r\n")
    (tmp_path / "link.yaml").symlink_to("sub/card.yaml")
    (tmp_path / "bad.yaml").write_text(card_text(("max_steps: 250", "max_step: 250")))
    (tmp_path / "huge.yaml").write_text("#" * 3 * 2**20)
    git("init")
    git("add", ".")
    git("commit", "-m", "fix: first")
    git("tag", "-a", "v1.0", "-m", "first")
    (tmp_path / "card.yaml").write_text(steps(5))
    git("add", "card.yaml")
    (tmp_path / "card.yaml").write_text(steps(99))
    return tmp_path


def old_steps(cli, argument, repository):
    result = cli("diff", "--format", "json", "--", argument, repository / "card.yaml")
    assert result.exit_code == 1, result.output
    return json.loads(result.stdout)["changes"][0]["old"]


@pytest.mark.parametrize(
    ("folder", "argument", "expected"),
    [
        (".", "v1.0:card.yaml", 1),
        (".", "HEAD^{/fix: first}:card.yaml", 1),
        (".", "HEAD:wide.yaml", 4),
        (".", "HEAD:link.yaml", 2),
        (".", ":card.yaml", 5),
        (".", ":0:card.yaml", 5),
        ("sub", "v1.0:card.yaml", 1),
        ("sub", "v1.0:./card.yaml", 2),
        ("sub", "v1.0:sub/card.yaml", 2),
        ("sub", "v1.0:../card.yaml", 1),
        ("sub", "v1.0:only here é.yaml", 3),
    ],
)
def test_a_revision_reads_as_git_reads_it(cli, repository, monkeypatch, folder, argument, expected):
    monkeypatch.chdir(folder)
    assert old_steps(cli, argument, repository) == expected


def test_an_absolute_path_is_found_in_the_revision(cli, repository):
    assert old_steps(cli, f"HEAD:{repository / 'sub' / 'card.yaml'}", repository) == 2


def test_a_real_file_with_a_colon_wins(cli, repository):
    (repository / "v1.0:card.yaml").write_text(steps(7))
    assert old_steps(cli, "v1.0:card.yaml", repository) == 7


def test_render_compares_revisions(cli, repository):
    assert "| Step limit | 1 | 99 |" in cli("render", "v1.0:card.yaml", "card.yaml").stdout


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("v9:card.yaml", "git knows no revision v9"),
        ("v1.0:gone.yaml", "the revision v1.0 has no file gone.yaml"),
        (":gone.yaml", "git's index has no file gone.yaml"),
        ("v1.0:sub", "a folder"),
        ("v1.0:huge.yaml", "limit of 2 MiB"),
        ("v1.0:bad.yaml", "v1.0:bad.yaml:23:3"),
        ("--output=written:card.yaml", "git knows no revision --output=written"),
        ("HEAD\nHEAD:card.yaml", "no such file"),
        ("https://example.org/card.yaml", "fetches nothing"),
    ],
)
def test_a_revision_that_cannot_be_read_says_why(cli, repository, argument, cause):
    before = sorted(repository.iterdir())
    result = cli("diff", "--", argument, "card.yaml")
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert sorted(repository.iterdir()) == before


def test_without_a_repository_or_without_git(cli, repository, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(repository))
    monkeypatch.chdir("sub")
    assert "git says" in cli("diff", "HEAD:card.yaml", "card.yaml").stderr
    monkeypatch.setenv("PATH", "")
    assert "git is not installed" in cli("diff", "HEAD:card.yaml", "card.yaml").stderr
