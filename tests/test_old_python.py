"""What the earliest Pythons that we allow get wrong."""

import re

from tests.support import ROOT


def test_no_pattern_repeats_a_group_possessively():
    # Before 3.11.5, as on Debian 12, `(?:ab?c)*+` matches all of `aca`. `(?>(?:ab?c)*)` is safe.
    possessive_group = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[0-9,]+\}+)\+")
    sources = sorted(ROOT.glob("harnesscard/**/*.py"))
    assert sources
    assert [path for path in sources if possessive_group.search(path.read_text("utf-8"))] == []
