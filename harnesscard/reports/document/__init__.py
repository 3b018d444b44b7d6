"""A report that is laid out once, as `blocks`, and written in any of four formats."""

from harnesscard.reports.document.blocks import Document
from harnesscard.reports.document.html import to_html
from harnesscard.reports.document.latex import to_latex
from harnesscard.reports.document.markdown import to_markdown
from harnesscard.reports.document.text import to_text


def write(document: Document, format_name: str, colour: bool = False) -> str:
    """Return a report as `text`, `markdown`, `latex` or `html`."""
    if format_name == "text":
        return to_text(document, colour)
    return {"markdown": to_markdown, "latex": to_latex, "html": to_html}[format_name](document)
