"""The rules that make a document invalid. The loader and the schema apply them."""

from harnesscard.findings import Severity
from harnesscard.rules.registry import RULES, Rule

_DOCUMENTATION = {
    "unreadable-file": "A file must exist and be readable.\n\nThe command checks the other files, "
    "and then exits with 2.",
    "limit-exceeded": "A card may be 2 MiB long and 64 levels deep, and its aliases may expand to "
    "8 MiB.\n\nThe limits keep a stranger's file from exhausting a checker.",
    "syntax-error": "A card must be YAML 1.2 or JSON, saved as UTF-8, UTF-16 or UTF-32.",
    "unsupported-yaml": "A card may use only the YAML that every reader turns into the same JSON."
    "\n\nThat rules out merge keys, recursive aliases, custom tags, keys that are not text, and "
    "a second document.",
    "duplicate-key": "A key may be given only once.\n\nMost readers would keep the last value "
    "without a word. Only the author knows which is true, so `--fix` leaves both.",
    "unsupported-spec": "`spec` must name a kind of document and a version that this release "
    "reads.\n\nA newer version may have fields that this release would call typos, so nothing "
    "else is checked.",
    "unknown-field": "Every key must be a field of the schema.\n\nA setting that has no field goes "
    "under `extensions`. `--fix` repairs a key's case and hyphens.",
    "missing-field": "Required fields must be present: in a card, `spec` and `harness.name`.",
    "invalid-value": "A value must be one that its field accepts.\n\n`--fix` repairs a value that "
    "can mean one thing only: `30m` becomes 1800, `Docker` becomes `docker`, and a version `1.10` "
    "gets its quotes. `no` can mean `none` or `undisclosed`, so it is left to you.",
}

RULES.update({name: Rule(name, Severity.ERROR, text) for name, text in _DOCUMENTATION.items()})
