"""Keep users' text as text in Markdown and LaTeX. `text.printable` does so for terminals."""

import re
import unicodedata
from urllib.parse import quote

from harnesscard.text import printable

_MARKDOWN_SPECIAL = re.compile(
    r"""
      [\\`*\[\]{}|<>~$]
    | (?<![^\W_])_ | _(?![^\W_])                  # inside a word it is plain
    | &(?=[\w\#])
    | (?<!http)(?<!https):(?=//)                  # GitHub would link ftp
    | ^[#=] | ^[-+](?![0-9]) | \#$
    """,
    re.VERBOSE,
)
# Python-Markdown, which builds most documentation sites, takes no backslash before these.
_MARKDOWN_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"} | {
    mark: f"&#{ord(mark)};" for mark in "~$:=#"
}
_LIST_NUMBER = re.compile(r"^([0-9]+)([.)])(?= |$)")
_WEB_ADDRESS = re.compile(r"https?://[^\s/?#\\][^\s\\]*", re.IGNORECASE)


def one_line(text: str) -> str:
    """Fold line breaks and tabs into spaces, and spell out other control characters."""
    return printable(re.sub(r"[\t\r\n][\t\r\n ]*", " ", text))


def markdown(text: str) -> str:
    """Return text as one line of Markdown, fit for a paragraph, a heading or a table cell."""
    line = one_line(text)
    words = line.strip(" ")
    escaped = _MARKDOWN_SPECIAL.sub(
        lambda hit: _MARKDOWN_ENTITIES.get(hit[0], "\\" + hit[0]), words
    )
    if escaped != words:
        escaped = " ".join(map(_unlinked, escaped.split(" ")))
    # Four spaces would open a block of code, and two at the end would break the line.
    before, after = " " * line.startswith(" "), " " * (line.endswith(" ") and bool(words))
    return before + _LIST_NUMBER.sub(r"\1\\\2", escaped) + after


def _unlinked(word: str) -> str:
    # GitHub links a bare address as it stands, and would show the escapes inside it.
    if re.search(r"\\|&#?\w+;", word):
        return word.replace("://", "&#58;//").replace("www.", "www\\.")
    return word


def markdown_code(text: str) -> str:
    """Return text as a code span, fit for a table cell too."""
    text = printable(text)
    if text and text == text.strip() and not re.search(r"[`|<]|\\$", text):
        return f"`{text}`"
    # Renderers disagree on pipes between backticks, and agree on this.
    return f"<code>{markdown(text)}</code>"


def web_address(text: str) -> str | None:
    """Return the target of a link to an http(s) address, or None for any other text."""
    if not _WEB_ADDRESS.fullmatch(text) or printable(text) != text:
        return None
    return quote(text, safe="%/:?#@!&=+,;~")


_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho"
    " varsigma sigma tau upsilon phi chi psi omega"
)
_MATH = {
    **{chr(0x3B1 + at): rf"\{name}" for at, name in enumerate(_GREEK.split())},
    **{"ο": "o", "Γ": r"\Gamma", "Δ": r"\Delta", "Θ": r"\Theta", "Λ": r"\Lambda", "Π": r"\Pi"},
    **{"Σ": r"\Sigma", "Φ": r"\Phi", "Ψ": r"\Psi", "Ω": r"\Omega", "µ": r"\mu"},
    **{"−": "-", "×": r"\times", "÷": r"\div", "±": r"\pm", "·": r"\cdot", "•": r"\bullet"},
    **{"≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "≈": r"\approx", "∞": r"\infty"},
    **{"→": r"\rightarrow", "←": r"\leftarrow", "↔": r"\leftrightarrow", "°": r"^\circ"},
    **{"¹": "^1", "²": "^2", "³": "^3", "†": r"\dagger", "‡": r"\ddagger", "›": ">"},
}
# Each of these is in LaTeX's kernel, and works in both the OT1 and T1 font encodings.
_COMMANDS = {
    **{"\\": "textbackslash", "^": "textasciicircum", "~": "textasciitilde", "|": "textbar"},
    **{"<": "textless", ">": "textgreater", "`": "textasciigrave", "…": "dots"},
    **{"–": "textendash", "—": "textemdash", "‘": "textquoteleft", "’": "textquoteright"},
    **{"“": "textquotedblleft", "”": "textquotedblright", "§": "S", "£": "pounds"},
    **{"€": "texteuro", "©": "copyright", "®": "textregistered", "™": "texttrademark"},
    **{"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ø": "o", "Ø": "O"},
    **{"ł": "l", "Ł": "L", "ı": "i", "¿": "textquestiondown", "¡": "textexclamdown"},
}
_LATEX = {
    **{mark: "\\" + mark for mark in "#$%&_{}"},
    # At the start of a row, `\\` would take `[` or `*` as its own.
    **{mark: f"{{{mark}}}" for mark in "[]*"},
    **{mark: rf"\{name}{{}}" for mark, name in _COMMANDS.items()},
    **{mark: rf"\ensuremath{{{formula}}}" for mark, formula in _MATH.items()},
    **{'"': r"\texttt{\char34}", "\u00a0": "~", "\u2009": r"\,", "\u202f": r"\,"},
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)
_LIGATURE = re.compile(r"([-,'])(?=\1)")


def latex(text: str) -> str:
    """Return text as ASCII that pdflatex sets with no package.

    A character that its fonts lack, such as a Chinese one, comes out as `[U+4E2D]`.
    """
    composed = unicodedata.normalize("NFC", one_line(text))
    return _LIGATURE.sub(r"\1{}", "".join(map(_latex_character, composed)))


def _latex_character(character: str) -> str:
    if character in _LATEX or character.isascii():
        return _LATEX.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if not (letter.isascii() and letter.isalpha() and all(mark in _ACCENTS for mark in marks)):
        return f"{{[}}U+{ord(character):04X}{{]}}"
    for mark in marks:
        letter = f"\\{_ACCENTS[mark]}{{{letter}}}"
    return letter
