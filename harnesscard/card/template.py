"""The commented card that `init` writes, made from the schema."""

import textwrap

from harnesscard.card.fields import Field, describe_accepted, fields
from harnesscard.card.words import LAYERS, PER_MODEL, PER_TASK, SPEC, UNDISCLOSED
from harnesscard.card.writing import inline

SCHEMA_FILE = "harnesscard.schema.json"

_HEAD = f"""\
# yaml-language-server: $schema={SCHEMA_FILE}
# That line has editors complete and check this card. To write the file that it names:
#   harnesscard schema -o {SCHEMA_FILE}
#
# Replace each `undisclosed` that you know, and leave the rest: a gap is better than a guess.
# Any field of a layer may also be `per_task` (each benchmark task supplies it) or `per_model`
# (it follows the evaluated model). `harnesscard explain max_steps` defines a field's values.
spec: {SPEC}

harness:
  name: TODO
  version: undisclosed  # in quotes, as in "2.1.0"

# What the harness fixes for every model. The evaluated model itself belongs in the result.
models:
  primary:
    temperature: undisclosed  # a number, `provider_default` or `per_model`
"""

_TAIL = """\
# Bind a value to your config, and lint fails when the two part:
# notes:
#   /execution/max_steps:
#     source: {file: config/agent.yaml, pointer: /agent/step_limit}
"""


def _comment(text: str, indent: str = "") -> list[str]:
    prefix = f"{indent}# "
    return textwrap.wrap(text, 100, initial_indent=prefix, subsequent_indent=prefix)


def _field_lines(field: Field) -> list[str]:
    accepted = describe_accepted(field.shape, skip=(PER_TASK, PER_MODEL, UNDISCLOSED))
    lines = _comment(field.description, "  ") + _comment(f"Write {accepted}.", "  ")
    if isinstance(field.example, dict):
        lines += _comment(f"For example: {inline(field.example)}", "  ")
    return [*lines, f"  {field.key}: {UNDISCLOSED}", ""]


def template() -> str:
    """Return a valid card that discloses nothing yet, with every core field explained."""
    lines = [_HEAD]
    for layer in (fields()[f"/{name}"] for name in LAYERS):
        lines += [*_comment(layer.description), f"{layer.key}:"]
        for field in layer.children:
            lines += _field_lines(field) if field.core else []
        if optional := [field.key for field in layer.children if not field.core]:
            lines += [*_comment(f"Optional: {', '.join(optional)}.", "  "), ""]
    return "\n".join([*lines, _TAIL])
