"""Markup in a card comes out as text. Other people's parsers are the judges."""

import json
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import markdown
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import harnesscard
from harnesscard.reports import escaping
from harnesscard.reports.spans import Span, to_html
from harnesscard.reports.tables import Table
from tests.support import COMPLETE_CARD, require_program

MARKUP = "<img src=x onerror=f()> a|b \\| `c` **d** [e](javascript:f) &amp; [bold]g ~~h~~ {{7}}"
TEX = r"\input{x} $a_b^c$ #1 % & ~ -- " + '"q" é ß η² − 中 😀'
TERMINAL = "\x1b]0;x\x07\x1b[2J\u202e"
PARSERS = {
    "commonmark": MarkdownIt("commonmark").enable(["table", "strikethrough"]).render,
    "python-markdown": lambda text: markdown.markdown(text, extensions=["tables", "attr_list"]),
}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def card_with(text):
    """Return a card with this text wherever a card takes free text."""
    data = harnesscard.load(COMPLETE_CARD).to_dict()
    data["harness"] |= {"name": text, "version": text, "runner": {"name": text}}
    data["about"] = dict.fromkeys(("title", "summary", "url", "authors", "limitations"), text)
    data["models"][text] = {"id": text}
    data["execution"]["image"] = text
    data["tool"]["tools"][text] = {}
    data["governance"]["rules"]["deny"].append(text)
    data["extensions"] = {text: {text: text}}
    data["notes"] = {
        "/execution/image": {"text": text, "source": {"url": text}},
        "/tool/tools": {"source": {"file": text}},
    }
    return data


@pytest.fixture
def outputs(cli, tmp_path):
    """Return a card, a comparison and a diff that hold some text, in one format."""

    def run(text, format_name):
        path = tmp_path / "card.json"
        path.write_text(json.dumps(card_with(text)))
        commands = [
            ("render", path),
            ("render", COMPLETE_CARD, path),
            ("diff", COMPLETE_CARD, path),
        ]
        taken = {"text": [2], "json": [2], "latex": [0, 1], "svg": [0]}.get(format_name, [0, 1, 2])
        results = [cli(*commands[at], "--format", format_name) for at in taken]
        assert all(result.stdout for result in results), [result.stderr for result in results]
        return [result.stdout for result in results]

    return run


@pytest.mark.parametrize("reader", [*PARSERS, "html"])
def test_markup_adds_no_element_and_is_shown_as_typed(outputs, reader):
    format_name, parse = ("html", str) if reader == "html" else ("markdown", PARSERS[reader])
    pages = zip(outputs(MARKUP, format_name), outputs("zzz", format_name), strict=True)
    for hostile, harmless in pages:
        page = Page(parse(hostile))
        assert sorted(page.tags) == sorted(Page(parse(harmless)).tags)
        assert MARKUP in page.text


@settings(max_examples=100)
@pytest.mark.parametrize("parser", PARSERS)
@given(
    st.lists(st.sampled_from([*"\\`*_[]()<>|&#;~!-+=.:{}$a1 ", "&lt;", "1. ", "<b>"]), max_size=9)
)
def test_any_punctuation_survives_markdown(parser, pieces):
    text = "".join(pieces)
    cells = Table(["h", "h"], [[text, Span(text, "code")]]).to_markdown()
    for source, tags, shown in (
        (escaping.markdown(text), {"p"}, text),
        ("## " + escaping.markdown(text), {"h2"}, text),
        (cells, {"table", "thead", "tbody", "tr", "th", "td", "code"}, f"h h {text} {text}"),
    ):
        page = Page(PARSERS[parser](source))
        assert set(page.tags) <= tags
        assert page.text.split() == shown.split()


@pytest.mark.parametrize("format_name", ["text", "json", "markdown", "html", "latex", "svg"])
def test_terminal_escapes_and_secrets_reach_no_output(outputs, format_name):
    secret = "sk-" + "Ab3" * 9
    for output in outputs(f"a{TERMINAL} {secret}", format_name):
        assert not set(output) & set("\x1b\x07\u202e")
        assert "Ab3" not in output


def test_a_secret_that_only_its_key_gives_away_is_masked(cli, write_card):
    secret = "0f3c" * 8
    card = write_card(("notes:", f"extensions: {{lab: {{api_key: x{secret}}}}}\nnotes:"))
    empty = write_card(("notes:", "extensions: {lab: {}}\nnotes:"), name="b.yaml")
    for command in (["render"], ["diff", empty], ["diff", "--format=json", empty]):
        output = cli(*command, card).stdout
        assert "api_key" in output
        assert secret not in output


def test_the_badge_is_well_formed(outputs):
    [badge] = outputs(MARKUP + TERMINAL, "svg")
    assert MARKUP in "".join(ElementTree.fromstring(badge).itertext())


@pytest.mark.parametrize(
    ("address", "linked"),
    [
        ("https://example.org/a?b=1#c", True),
        ("HTTP://example.org", True),
        ("javascript:alert(1)//https://example.org", False),
        ("data:text/html,x", False),
        ("file:///etc/hosts", False),
        ("//example.org", False),
        ("ftp://example.org", False),
        ("https://example.org and more", False),
    ],
)
def test_only_web_addresses_become_links(address, linked):
    card = harnesscard.load(card_with(address))
    assert ("a" in Page(PARSERS["commonmark"](harnesscard.render(card))).tags) == linked
    assert ("a" in Page(to_html(Span(address, "link"))).tags) == linked


def test_a_bare_address_with_escapes_is_kept_from_becoming_a_link():
    # GitHub's autolinks take backslashes literally.
    assert escaping.markdown("https://example.org/a_b https://example.org/_ www.example.org/*") == (
        r"https://example.org/a_b https&#58;//example.org/\_ www\.example.org/\*"
    )


def test_latex_spells_out_its_special_characters():
    assert escaping.latex(r"\a{b}$&#%_^~") == (
        r"\textbackslash{}a\{b\}\$\&\#\%\_\textasciicircum{}\textasciitilde{}"
    )
    assert escaping.latex("--é e\u0301 η 中") == r"-{}-\'{e} \'{e} \ensuremath{\eta} {[}U+4E2D{]}"


@pytest.mark.parametrize("fonts", ["", r"\usepackage[T1]{fontenc}\usepackage{lmodern}"])
def test_latex_compiles_within_the_margins(outputs, tmp_path, fonts):
    pdflatex = require_program("pdflatex")
    every_character = " ".join(map(chr, [*range(0x21, 0x180), *range(0x391, 0x3CA)]))
    body = [
        *outputs(f"[{TEX} {MARKUP}{TERMINAL}", "latex"),
        escaping.latex(every_character + " ".join(escaping._LATEX)),
        "\n" + Table(["a", "b"], [["(x)", "*"], ["[y]", "1"], ["*", "2"]], {1}).to_latex(),
    ]
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}{fonts}\usepackage{{array,booktabs,longtable}}"
        "\\raggedright\\begin{document}\n" + "\n".join(body) + r"\end{document}",
        encoding="ascii",
    )
    options = ["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "-draftmode"]
    done = subprocess.run([pdflatex, *options, "paper.tex"], cwd=tmp_path, capture_output=True)
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert done.returncode == 0, log[-2000:]
    assert "Overfull" not in log
    assert "Missing character" not in log
