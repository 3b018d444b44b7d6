"""Paths and helpers that many tests use."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
EXAMPLE_CARDS = ROOT / "examples" / "cards"
COMPLETE_CARD = FIXTURES / "card.yaml"
COMPLETE_FINGERPRINT = "hc1:70fb4b6324125d01c86c1914b868bfb6a67535871ff4243adc3be3e39bdf9ac7"
# Other people's real files, which are not ours to ship.
REAL_DATA = Path(os.environ.get("HARNESSCARD_TEST_DATA", ROOT.parent / "shared" / "data"))


def require(present, reason):
    """Skip a test that lacks something, but in CI fail it."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require_program(*names):
    """Return the path of the first of these programs that is installed."""
    path = next(filter(None, map(shutil.which, names)), None)
    require(path, f"{names[0]} is not installed")
    return path


def card_text(*replacements):
    """Return the complete card with (old, new) replacements, each of which must apply once."""
    text = COMPLETE_CARD.read_text(encoding="utf-8")
    for old, new in replacements:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text
