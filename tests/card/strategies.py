"""Hypothesis strategies for cards and their texts."""

from hypothesis import strategies as st

from tests.support import card_text

TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=12)
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**53) + 1, 2**53 - 1)
    | st.floats(allow_nan=False, allow_infinity=False)
    | TEXT
    | st.sampled_from(["no", "1.10", "1e3", "0o7", "1_000", "12:30", "2026-01-01", "~", "a #b"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)
SLIPS = [
    *(
        "",
        "no",
        "None",
        "N/A",
        "0",
        "-1",
        "30m",
        "1.10",
        '"250"',
        "Docker",
        "[]",
        "{}",
        "~",
        "TODO",
    ),
    *("[none]", "[prompt, prompt]", "prompt", "x-mine", "undisclosed", "per_task", "yes", ".inf"),
    *("{a: 1}", "[[1]]", "&a 1", "*a", "!!binary x", "|", "'", "128k", "1,000", "9" * 30, "é"),
]


@st.composite
def slipped_cards(draw):
    """The complete card, with a few values or keys as people mistype them."""
    lines = card_text().splitlines()
    for index in draw(st.lists(st.integers(1, len(lines) - 1), min_size=1, max_size=4)):
        key, _, value = lines[index].partition(":")
        slip = draw(st.sampled_from(SLIPS))
        edits = [f"{key}: {slip}", f"{key.replace('_', '-')}:{value}", f" {lines[index]}", ""]
        lines[index] = draw(st.sampled_from([edits[0], edits[0], *edits]))
    return "\n".join(lines) + "\n"
