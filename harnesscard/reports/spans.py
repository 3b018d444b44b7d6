"""A run of styled text, as it comes out in a terminal, Markdown, HTML and LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from markupsafe import Markup, escape

from harnesscard.reports import escaping
from harnesscard.text import printable

Style = Literal["plain", "code", "strong", "muted", "gap", "added", "removed", "link", "break"]


@dataclass(frozen=True)
class Span:
    """Text in one style. A `gap` stands for a missing value; only http(s) makes a `link`."""

    text: str
    style: Style = "plain"


# Whatever text these hold is escaped on the way out, so callers never escape it.
Inline = str | Span | Sequence["Inline"]

LINE_BREAK = Span("", "break")

_ANSI = {"strong": "1", "muted": "2", "gap": "33", "added": "32", "removed": "31"}
_MARKDOWN = {"strong": "**{}**", "gap": "*{}*", "added": "**{}**", "removed": "<del>{}</del>"}
_HTML = {
    "code": "<code>{}</code>",
    "strong": "<strong>{}</strong>",
    "muted": '<span class="muted">{}</span>',
    "gap": '<span class="gap">{}</span>',
    "added": "<ins>{}</ins>",
    "removed": "<del>{}</del>",
    "break": "<br>",
}
_LATEX = {"code": "texttt", "link": "texttt", "strong": "textbf", "gap": "textit"}
_PIECE = re.compile(r"(?:[^\W\d_]{1,16}(?![^\W_])|[^\W_]{1,6})[\W_]{0,3}|[\W_]{1,4}")
_LONG_WORD = re.compile(r"(\S{14,})")


def flatten(inline: Inline) -> list[Span]:
    """Return the spans of inline text, in order."""
    if isinstance(inline, str | Span):
        return [Span(inline) if isinstance(inline, str) else inline]
    return [span for part in inline for span in flatten(part)]


def joined(parts: Sequence[Inline], separator: Inline = ", ") -> list[Inline]:
    """Put a separator between parts."""
    return [piece for part in parts for piece in (separator, part)][1:]


def ticked(text: str) -> list[Span]:
    """Read the backticks of one of our own messages or descriptions as code spans."""
    parts = re.split(r"`([^`]+)`", text)
    return [Span(part, "code" if at % 2 else "plain") for at, part in enumerate(parts) if part]


def to_text(inline: Inline, colour: bool = False) -> str:
    """Return inline text for a terminal."""

    def paint(span: Span) -> str:
        text = "\n" if span.style == "break" else printable(span.text)
        code = _ANSI.get(span.style) if colour else None
        return f"\x1b[{code}m{text}\x1b[0m" if code else text

    return "".join(map(paint, flatten(inline)))


def to_markdown(inline: Inline) -> str:
    """Return inline text as one line of Markdown."""
    return "".join(map(_markdown, flatten(inline)))


def _markdown(span: Span) -> str:
    if span.style == "break":
        return "<br>"
    if span.style == "code":
        return escaping.markdown_code(span.text)
    if span.style == "link" and (address := escaping.web_address(span.text)):
        return f"[{escaping.markdown(_link_text(span.text))}]({address})"
    text = escaping.markdown(span.text)
    if span.style in _MARKDOWN and text.strip():
        return _MARKDOWN[span.style].format(text.strip())
    return text


def _link_text(address: str) -> str:
    """Shorten a long address to its host and its last part, which leaves a table room."""
    _, _, host, *path = address.rstrip("/").split("/")
    return f"{host}/…/{path[-1]}" if len(address) > 60 and len(path) > 1 else address


def to_html(inline: Inline) -> Markup:
    """Return inline text as HTML."""
    return Markup().join(map(_html, flatten(inline)))


def _html(span: Span) -> Markup:
    text = escape(printable(span.text, keep="" if span.style == "code" else "\n\t"))
    if span.style == "link" and (address := escaping.web_address(span.text)):
        return Markup('<a href="{}" rel="noreferrer">{}</a>').format(address, _link_text(span.text))
    return Markup(_HTML.get(span.style, "{}")).format(text)


def to_latex(inline: Inline) -> str:
    """Return inline text as LaTeX."""
    return "".join(map(_latex, flatten(inline)))


def _latex(span: Span) -> str:
    if span.style == "break":
        return r"\newline{} "
    parts = _LONG_WORD.split(escaping.one_line(span.text))
    text = "".join(
        _breakable(part) if at % 2 else escaping.latex(part) for at, part in enumerate(parts)
    )
    return rf"\{_LATEX[span.style]}{{{text}}}" if span.style in _LATEX else text


def _breakable(word: str) -> str:
    # TeX breaks no digest or address by itself, and would let it run off the page.
    pieces = _PIECE.findall(word)
    return r"\allowbreak{}".join(map(escaping.latex, pieces))
