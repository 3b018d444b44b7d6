"""Read the conformance cases."""

import json

import pytest

from harnesscard import pointers
from harnesscard.card.fields import ANY_NAME
from tests.support import ROOT

CONFORMANCE = ROOT / "spec" / "conformance"
SCHEMAS = ROOT / "schemas" / "1.0"
FOLDERS = {"card": "cards", "results": "results", "policy": "policies"}
SCHEMA_NAMES = [name for name in FOLDERS if (SCHEMAS / f"{name}.schema.json").exists()]


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def read_cases(schema_name, file_name):
    return read_json(CONFORMANCE / FOLDERS[schema_name] / f"{file_name}.json")


def each_card_case(file_name):
    """Run a test once for each case in a file of cards/."""
    cases = read_cases("card", file_name)
    return pytest.mark.parametrize("case", cases, ids=[case["description"] for case in cases])


def card_with(field, value):
    """Return the smallest card that has this value in this field."""
    card = {"spec": "harnesscard/1.0", "harness": {"name": "a"}}
    # This name is also a pointer, as a note's key must be.
    *above, last = ["/a" if key == ANY_NAME else key for key in pointers.split(field.pointer)]
    parent = card
    for key in above:
        parent = parent.setdefault(key, {})
    if above[-1:] == ["source"] and last in ("pointer", "value"):
        parent["file"] = "agent.yaml"
    parent[last] = value
    return card
