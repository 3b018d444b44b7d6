"""A card's fingerprint, and the digests of prompts and tool definitions."""

import re
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

import rfc8785

from harnesscard import pointers
from harnesscard.card.words import LAYERS, NAMED_MAPS, UNDISCLOSED

_NORMALIZED = ("harness", "models", *LAYERS)
_CLAIMING = tuple(f"/{key}" for key in (*_NORMALIZED, "extensions"))
_DIGEST = re.compile("sha256:[0-9a-f]{64}")


def canonical(value: Any) -> bytes:
    """Return the RFC 8785 form, in which equal JSON values have equal bytes."""
    return rfc8785.dumps(value)


def normalize(data: Mapping[str, Any]) -> dict[str, Any]:
    """Return a card's claims: what is hashed, with lists sorted and nothing undisclosed."""
    claims: dict[str, Any] = _claims({key: data[key] for key in _NORMALIZED if key in data}, "")
    if data.get("extensions"):
        claims["extensions"] = data["extensions"]
    return claims


def _claims(value: Any, pointer: str) -> Any:
    if isinstance(value, list):
        return sorted(value, key=canonical)
    if not isinstance(value, dict):
        return value
    kept = {}
    for key, member in value.items():
        if isinstance(member, dict | list):
            member = _claims(member, pointers.join(pointer, key))
        if member != UNDISCLOSED and (member != {} or pointer in NAMED_MAPS):
            kept[key] = member
    return kept


def claims_anything(value: Any, pointer: str) -> bool:
    """Tell whether `normalize` would keep any of the value at a pointer, without running it."""
    if value is None or not pointer.startswith(_CLAIMING):
        return False
    if not isinstance(value, dict) or pointer.startswith("/extensions"):
        return bool(value != UNDISCLOSED) or pointer.startswith("/extensions")
    return pointers.parent(pointer) in NAMED_MAPS or any(
        claims_anything(member, pointers.join(pointer, key)) for key, member in value.items()
    )


def fingerprint(data: Mapping[str, Any]) -> str:
    """Return the fingerprint of a valid card's data."""
    return "hc1:" + sha256(canonical(normalize(data))).hexdigest()


def text_digest(text: str) -> str:
    """Return the digest of a prompt: its UTF-8 text with LF line ends."""
    unified = text.replace("\r\n", "\n").replace("\r", "\n")
    return "sha256:" + sha256(unified.encode(errors="surrogatepass")).hexdigest()


def json_digest(value: Any) -> str:
    """Return the digest of a JSON value, such as a tool's definition."""
    return "sha256:" + sha256(canonical(value)).hexdigest()


def is_digest(value: Any) -> bool:
    """Tell whether a value is a digest."""
    return isinstance(value, str) and _DIGEST.fullmatch(value) is not None
