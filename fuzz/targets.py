"""What is fuzzed: for each kind of file, its seeds and the commands that read it."""

import io
import json
import os
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from click.testing import CliRunner

from harnesscard.card.configs import parse_config
from harnesscard.card.document import decode_document
from harnesscard.card.parsing import parse_yaml
from harnesscard.card.shortcut import read_everyday_yaml
from harnesscard.cli import main
from harnesscard.errors import InputError
from harnesscard.rules.linting import fix_document, lint_document
from harnesscard.rules.selection import select_rules

ROOT = Path(__file__).resolve().parent.parent
REAL_DATA = Path(os.environ.get("HARNESSCARD_TEST_DATA", ROOT.parent / "shared" / "data"))
LARGEST_SEED = 70_000

CARD = "tests/fixtures/card.yaml"
BOARD = "examples/leaderboard"
ENTRY = f"{BOARD}/submissions/accepted/shell-agent-model-b"


class Target(NamedTuple):
    """Seeds are globs, in the repository or under `real:`. `{}` in a command is the input."""

    seeds: tuple[str, ...]
    commands: tuple[str, ...]


RULES = select_rules()
TARGETS = {
    "yaml": Target(("fuzz/seeds/*.yaml",), ()),
    "card": Target(
        (CARD, "examples/cards/h3*.yaml", "examples/cards/swe-agent.yaml"),
        ("lint --fix {}", "render {} --format latex", f"diff {CARD} {{}}"),
    ),
    "policy": Target(
        (f"{BOARD}/policy.yaml", "tests/fixtures/**/policy.yaml"), (f"gate {ENTRY} --policy {{}}",)
    ),
    "config": Target(
        ("examples/configs/*/*.*", "real:configs/*/*.*"),
        (
            "draft {}",
            *(f"draft {{}} --harness-version {v}" for v in ("2.4.6", "1.1.0", "0.26.0", "1.58.2")),
        ),
    ),
    "table": Target(
        ("tests/fixtures/paper_runs.csv", "fuzz/seeds/*.[ctj]s*", "real:tables/*.csv"),
        ("analyze {}", f"tag {{}} --card {CARD} --model m"),
    ),
    "results": Target(
        (
            *("tests/fixtures/**/results.json", "examples/jobs/model-a/**/result.json"),
            *("real:results/[ies]*/**/*.json", "real:results/harbor/generated/*/*/result.json"),
        ),
        ("validate {}", "analyze {}", f"tag {{}} --card {CARD} --model m"),
    ),
    "trajectory": Target(
        (
            "examples/trajectories/*.json",
            "examples/trajectories/*/task-01.json",
            "real:trajectories/**/*.*",
        ),
        ("trace {} --timeline", "trace {} --format json", f"audit {CARD} {{}}"),
    ),
    "archive": Target(("real:**/*.eval",), ("trace {}", "analyze {}", "draft {}")),
}
SUFFIXES = (".yaml", ".json", ".csv", ".jsonl", ".traj", ".toml", ".eval", ".tsv")


def seeds(name: str) -> Iterator[bytes]:
    """Yield a target's first inputs. An input's first byte picks its suffix and its command."""
    for pattern in TARGETS[name].seeds:
        folder = REAL_DATA if pattern.startswith("real:") else ROOT
        for path in sorted(folder.glob(pattern.removeprefix("real:"))):
            if path.suffix in SUFFIXES and not path.name.startswith("event-"):
                yield from _seeds_of(path)


def _seeds_of(path: Path) -> Iterator[bytes]:
    raw, first = path.read_bytes(), bytes([SUFFIXES.index(path.suffix)])
    if path.suffix == ".csv":
        yield first + b"\n".join(raw.splitlines()[:40])
    elif len(raw) <= LARGEST_SEED:
        yield first + raw
        if path.suffix == ".yaml":
            # JSON is YAML too, and is mutated by its structure.
            yield first + json.dumps(parse_config(raw.decode(), path)).encode()
        elif path.suffix == ".eval":
            yield from _stored(first, path)


def _stored(first: bytes, path: Path) -> Iterator[bytes]:
    """Yield a small archive uncompressed, so that a mutation can reach into its members."""
    copy = io.BytesIO()
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(copy, "w") as stored:
        if all(member.compress_type == zipfile.ZIP_DEFLATED for member in archive.infolist()):
            for name in archive.namelist()[:4]:
                stored.writestr(name, archive.read(name))
    yield first + copy.getvalue()


def run(name: str, data: bytes, folder: Path) -> None:
    """Give an input to one of a target's commands. Whatever would be a traceback is raised."""
    if not data:
        return
    choice, suffix = divmod(data[0], len(SUFFIXES))
    if name == "yaml":
        _parse(data[1:])
        return
    (path := folder / f"input{SUFFIXES[suffix]}").write_bytes(data[1:])
    commands = TARGETS[name].commands
    words = commands[choice % len(commands)].split()
    words = [str(path if word == "{}" else ROOT / word if "/" in word else word) for word in words]
    CliRunner().invoke(main, words, catch_exceptions=False)


def _parse(raw: bytes) -> None:
    """The loader alone takes a hundred times more inputs a second than a command does."""
    document, _ = fix_document(decode_document(raw, "card.yaml"), RULES, repairs=True, drift=False)
    lint_document(document, RULES)
    if data := read_everyday_yaml(document.text):
        parsed = parse_yaml(document.text)
        assert (repr(data), parsed.faults) == (repr(parsed.data), [])
    with suppress(InputError):
        parse_config(document.text, "config.yaml")
