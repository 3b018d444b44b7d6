"""Check a document against one of our schemas."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import jsonschema_rs

from harnesscard.card.document import Document
from harnesscard.card.problems import (
    MOST_FAULTS,
    TOO_MANY,
    Fault,
    Problem,
    pointers_at_fault,
    quoted,
)
from harnesscard.card.schemas import VERSION, shared_schema

_SPEC = re.compile(r"harnesscard(?:-(results|policy))?/([0-9]{1,9})\.([0-9]{1,9})")
_NOUNS = {"card": "a card", "results": "a result file", "policy": "a policy"}


@cache
def quick_validator(schema_name: str) -> Any:
    """Return the validator that says yes or no. Our schemas refer to nothing outside themselves."""
    return jsonschema_rs.Draft202012Validator(shared_schema(schema_name))


def kind_of(data: Any) -> str | None:
    """Return the name of the schema that a document's `spec` asks for."""
    spec = _spec_of(data)
    return (spec[1] or "card") if spec else None


def _spec_of(data: Any) -> re.Match[str] | None:
    spec = data.get("spec") if isinstance(data, dict) else None
    return _SPEC.fullmatch(spec) if isinstance(spec, str) else None


def faults_of(document: Document, schema_name: str = "card") -> list[Fault]:
    """Return all that makes a document invalid, one fault for each mistake."""
    if document.data is None and document.faults:
        return list(document.faults)
    if len(document.faults) > MOST_FAULTS:
        return [*document.faults[:MOST_FAULTS], TOO_MANY]
    if wrong_spec := list(_spec_faults(document.data, schema_name)):
        return wrong_spec
    if quick_validator(schema_name).is_valid(document.data):
        return list(document.faults)
    # Explaining a refusal needs jsonschema, which is slow to import.
    from harnesscard.card.schema_errors import explain_errors

    known = pointers_at_fault(document.faults)
    explained = explain_errors(document, schema_name, _NOUNS[schema_name])
    return [*document.faults, *(fault for fault in explained if fault.problem.pointer not in known)]


def _spec_faults(data: Any, schema_name: str) -> Iterator[Fault]:
    """Yield the one fault of a document whose other fields this release cannot judge."""
    if (spec := _spec_of(data)) is None:
        return
    if (kind := spec[1] or "card") != schema_name:
        what = f"this is {_NOUNS[kind]}, not {_NOUNS[schema_name]}"
        yield Fault("unsupported-spec", Problem("/spec", what, "`harnesscard validate` checks it"))
    elif (int(spec[2]), int(spec[3])) > tuple(map(int, VERSION.split("."))):
        what = f"{quoted(spec[0])} is newer than this release, which reads {VERSION}"
        yield Fault("unsupported-spec", Problem("/spec", what, "upgrade harnesscard"))
