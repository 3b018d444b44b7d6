"""Give the site the colours and fonts of a rendered card."""

import re
from importlib.resources import files

_SCHEMES = (":root", '[data-md-color-scheme="slate"]')


def stylesheet() -> str:
    """Return the cards' variables, with the dark ones under the site's own switch."""
    css = files("harnesscard.reports").joinpath("templates/base.css").read_text(encoding="utf-8")
    light_and_dark = re.findall(r":root (\{.*?\})", css, re.DOTALL)
    pairs = zip(_SCHEMES, light_and_dark, strict=True)
    return "".join(f"{scheme} {variables}\n" for scheme, variables in pairs)
