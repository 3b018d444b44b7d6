"""The published schemas and profiles."""

import json
from functools import cache
from pathlib import Path
from typing import Any

SCHEMA_NAMES = ("card", "results", "policy")
VERSION = "1.0"


def schema_folder() -> Path:
    """Return the folder of the current schemas: in the wheel, or at the top of a checkout."""
    package = Path(__file__).parent.parent
    shipped = package / "schemas" / VERSION
    return shipped if shipped.is_dir() else package.parent / "schemas" / VERSION


@cache
def schema_text(name: str) -> str:
    """Return a schema as its file has it."""
    if name not in SCHEMA_NAMES:
        raise ValueError(f"there is no schema {name!r}; choose from {', '.join(SCHEMA_NAMES)}")
    return (schema_folder() / f"{name}.schema.json").read_text(encoding="utf-8")


def schema(name: str = "card") -> dict[str, Any]:
    """Return a JSON Schema, as a new copy that you may embed or change.

    Args:
        name: `card`, `results` or `policy`.
    """
    parsed: dict[str, Any] = json.loads(schema_text(name))
    return parsed


shared_schema = cache(schema)


@cache
def core_profile() -> tuple[str, ...]:
    """Return the pointers that the `core` profile wants disclosed, in the schema's order."""
    profile = json.loads((schema_folder() / "core.profile.json").read_text(encoding="utf-8"))
    return tuple(profile["pointers"])
