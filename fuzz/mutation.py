"""Mutate a file by its structure, since a changed byte rarely gets past the parser."""

import io
import json
import random
import re
import zipfile
import zlib
from typing import Any

from harnesscard import pointers

ODD_VALUES = (
    *(None, True, False, 0, -1, 0.5, 1e308, 10**30, float("nan"), float("inf")),
    *("", " ", "0", "x", "a/b~", "\ud800", "\x1b[2J", "none", "undisclosed", "per_task", "x-a"),
    *([], {}, [None], [[]], [{}], ["a"], {"": None}, {"a": {}}),
)
ODD_WORDS = (
    *("", " ", "\t", "\r", "\n", "\0", "\x1b[2J", "\ufeff", "\u2028", "\xa0", "é", "٣", "²"),
    *(
        "0",
        "-1",
        "0.5",
        "100",
        "1e999",
        "9" * 30,
        "0x1F",
        "1,5",
        "50%",
        "3/5",
        "30m",
        "nan",
        ".inf",
    ),
    *("true", "null", "none", "N/A", "../a", "hc1:00000000", "task", "score", "trials", "card"),
    *('"', "'", ",", ";", ":", ": ", " #", "- ", "? ", "[", "]", "{", "}", "[a, b]", "{a: b}"),
    *(">-", "|", "&a ", "*a", "<<", "!!int ", "!x ", "---", "...", '"\\ud800"'),
)
_WORD = re.compile(r"[\w./-]+|\W")


def mutated(raw: bytes, seed: int) -> bytes | None:
    """Return a file with one part changed, or None if it has no structure that is known here."""
    chance = random.Random(seed)
    if raw.startswith(b"PK"):
        return _archive(raw, chance)
    return _json(raw, chance) or _text(raw, chance)


def _archive(raw: bytes, chance: random.Random) -> bytes | None:
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        chosen = chance.choice(list(members))
    except (zipfile.BadZipFile, zlib.error, RuntimeError, ValueError, EOFError, IndexError):
        return None
    members[chosen] = _json(members[chosen], chance) or b""
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name or "_", content)
    return copy.getvalue()


def _text(raw: bytes, chance: random.Random) -> bytes:
    """Remove, repeat or indent a line, or change one of its words or marks."""
    lines = raw.decode(errors="replace").split("\n")
    at, roll = chance.randrange(len(lines)), chance.random()
    if roll < 0.3:
        lines[at : at + 1] = chance.choice(
            [[], [lines[at], chance.choice(lines)], [f" {lines[at]}"]]
        )
    else:
        words = _WORD.findall(lines[at]) or [""]
        others = _WORD.findall(chance.choice(lines))
        place = chance.randrange(len(words))
        new = chance.choice(others if others and roll < 0.5 else ODD_WORDS)
        words[place] = new + words[place] * (roll > 0.8)
        lines[at] = "".join(words)
    return "\n".join(lines).encode()


def _json(raw: bytes, chance: random.Random) -> bytes | None:
    """Return the document with one value replaced, removed or repeated; None if it is no JSON."""
    try:
        data = json.loads(raw)
        places = list(pointers.walk(data))
    except (ValueError, RecursionError):
        return None
    if len(places) < 2:
        return None
    pointer, value = chance.choice(places[1:])
    holder = pointers.resolve(data, pointers.parent(pointer))
    key: Any = pointers.split(pointer)[-1]
    key = int(key) if isinstance(holder, list) else key
    roll = chance.random()
    if roll < 0.2:
        del holder[key]
    elif roll < 0.3 and isinstance(holder, list):
        holder.append(value)
    elif roll < 0.45:
        holder[key] = json.loads(json.dumps(chance.choice(places[1:])[1]))
    else:
        holder[key] = chance.choice(ODD_VALUES)
    return json.dumps(data).encode()
