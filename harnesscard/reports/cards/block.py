"""The marked block of a Markdown file that holds a rendered card."""

import re
from collections.abc import Iterator

from harnesscard.files import FileError, StrPath

START, END = "<!-- harnesscard:start -->", "<!-- harnesscard:end -->"

_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
_MARKER = re.compile(r" {0,3}<!--\s*harnesscard:\s*(start|end)\s*-->\s*", re.IGNORECASE)
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")


def has_block(text: str) -> bool:
    """Tell whether a file holds a marker."""
    return any(_markers(text))


def refresh(text: str, card: str, path: StrPath) -> str:
    """Return a file's text with `card` between its markers, and all else as it was."""
    markers = list(_markers(text))
    if not markers:
        cause = f"no marked block; add the line {START} and then the line {END}"
        raise FileError(path, f"{cause}, where the card should stand")
    if [kind for kind, _, _ in markers] != ["start", "end"]:
        found = ", ".join(f"{kind} on line {number}" for kind, number, _ in markers)
        raise FileError(path, f"expected one {START} and then one {END}, but found {found}")
    (_, _, start), (_, _, end) = markers
    return text[: start.end()] + f"\n{card}\n".replace("\n", start[2]) + text[end.start() :]


def _markers(text: str) -> Iterator[tuple[str, int, re.Match[str]]]:
    # A README may show the markers themselves in a block of code.
    fence = ""
    for number, line in enumerate(_LINE.finditer(text), 1):
        if fence:
            if line[1].strip().startswith(fence) and not line[1].strip().strip(fence[0]):
                fence = ""
        elif opening := _FENCE.match(line[1]):
            fence = opening[1]
        elif marker := _MARKER.fullmatch(line[1]):
            yield marker[1].lower(), number, line
