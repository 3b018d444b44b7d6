"""The quick reader of everyday YAML, held to the real parser."""

import random

import pytest
import yaml

from harnesscard.card.parsing import parse_yaml
from harnesscard.card.places import span_of
from harnesscard.card.shortcut import read_everyday_yaml, top_key_span
from tests.support import ROOT, card_text

KEYS = ["a", "b", "c", "d", "/e/f", "g-h.i", "é", "true", "Null", "1", "no", "<<", "'j'", "k l"]
SCALARS = [
    *("x", "x y", "x  y", "x:y", "x#y", "x #y", "x:", "x: y", "x, y", "x]", "x}", "it's", "é", "-"),
    *("1", "-1", "1.10", "1e3", "1e999", "0x1f", "0o7", "1_000", "9" * 20, "true", "null", "~"),
    *('"1"', '""', '"a: #b"', '"a\\n"', "'a'", "'a''b'", "'a\"'", "- x", "&x 1", "*x", "!x y"),
    *("https://x.org/a?b#c", ".5", "-.inf", "---", "? x", "x\ty", "x\xa0"),
]
NOISE = [*" \n\n\t\r:,-#[]{}\"'>|?\\\x85\u2028", "  ", ": ", "\n  ", "\n- ", " #", "\n   \n"]


def inline_value(draw, depth=0):
    kind = draw.random()
    if kind < 0.7 or depth == 2:
        return draw.choice(SCALARS[: draw.choice([2, len(SCALARS)])])
    items = [inline_value(draw, depth + 1) for _ in range(draw.randrange(3))]
    if kind < 0.85:
        return f"[{', '.join(items)}]"
    return "{" + ", ".join(f"{draw.choice(KEYS[:8])}: {item}" for item in items) + "}"


def block(draw, column=0):
    pad, step = " " * column, draw.choice([1, 2, 4])
    for key in draw.sample(KEYS[: draw.choice([6, 6, len(KEYS)])], draw.randint(1, 2)):
        kind = draw.choice(["value", "value", "mapping", "list", "paragraph", "empty"])
        head = {"value": f" {inline_value(draw)}", "paragraph": " >-"}.get(kind, "")
        yield f"{pad}{key}:{head}{draw.choice(['', '', '', '', ' ', ' # note'])}"
        if kind == "mapping" and column < 6:
            yield from block(draw, column + step)
        elif kind in ("list", "paragraph"):
            start = " " * draw.choice([0, step]) + "- " if kind == "list" else " " * step
            yield from (pad + start + inline_value(draw) for _ in range(draw.randint(1, 3)))
        if draw.random() < 0.2:
            yield " " * draw.randrange(8) + draw.choice(["", "# note"])


def text_near_the_edge(draw):
    """A small document, often with a character or two added, dropped or changed."""
    text = "\n".join(block(draw)) + draw.choice(["", "\n"])
    for _ in range(draw.choice([0, 0, 1, 1, 2])):
        at = draw.randrange(len(text) + 1)
        text = text[:at] + draw.choice([*NOISE, "", "", ""]) + text[at + draw.randrange(2) :]
    return text


def test_whatever_it_reads_the_real_parser_reads_the_same_and_with_no_fault():
    draw, read = random.Random(0), 0
    for _ in range(20_000):
        text = text_near_the_edge(draw)
        if (data := read_everyday_yaml(text)) is not None:
            read += 1
            parsed = parse_yaml(text)
            # Compared as text, since 1, 1.0 and True are equal, and so are two orders of keys.
            assert (repr(data), parsed.faults) == (repr(parsed.data), []), text
            for key, node in parsed.places().members.items():
                assert top_key_span(text, key) == span_of(node.key, node.key), text
    assert read > 4_000


@pytest.mark.parametrize("name", ["h3-full", "mini-swe-agent-2.4.6", "terminus-2"])
def test_it_reads_real_cards_as_pyyaml_does(name):
    text = (ROOT / "examples" / "cards" / f"{name}.yaml").read_text(encoding="utf-8")
    assert read_everyday_yaml(text) == yaml.safe_load(text)


@pytest.mark.parametrize("flow", [False, None])
def test_it_reads_a_card_that_pyyaml_saved(flow):
    data = yaml.safe_load(card_text())
    text = yaml.safe_dump(data, default_flow_style=flow, width=200, line_break="\r\n")
    assert read_everyday_yaml(text) == data
