"""JSON Pointers (RFC 6901)."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

_POINTER = re.compile(r"(/([^/~]|~[01])*)*")
_INDEX = re.compile(r"0|[1-9][0-9]{0,8}")


def is_pointer(text: str) -> bool:
    """Tell whether text is a well-formed pointer."""
    return _POINTER.fullmatch(text) is not None


def join(pointer: str, *keys: str | int) -> str:
    """Return the pointer to a descendant."""
    for key in keys:
        pointer += "/" + str(key).replace("~", "~0").replace("/", "~1")
    return pointer


@lru_cache(maxsize=4096)
def split(pointer: str) -> tuple[str, ...]:
    """Return a pointer's keys, unescaped."""
    if not is_pointer(pointer):
        raise ValueError(f"{pointer!r} is not a JSON Pointer, such as '/execution/max_steps'")
    return tuple(key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:])


def parent(pointer: str) -> str:
    """Return the pointer to the object or list that holds a value."""
    return pointer.rpartition("/")[0]


def is_within(pointer: str, ancestor: str) -> bool:
    """Tell whether a pointer is `ancestor` or lies under it."""
    return pointer == ancestor or pointer.startswith(ancestor + "/")


def resolve(data: Any, pointer: str, default: Any = None) -> Any:
    """Return the value at a pointer, or `default` where there is none."""
    for key in split(pointer):
        if isinstance(data, dict):
            if key not in data:
                return default
            data = data[key]
        elif isinstance(data, list) and _INDEX.fullmatch(key) and int(key) < len(data):
            data = data[int(key)]
        else:
            return default
    return data


def walk(data: Any, pointer: str = "") -> Iterator[tuple[str, Any]]:
    """Yield every value with its pointer, parents first."""
    yield pointer, data
    if isinstance(data, dict):
        for key, value in data.items():
            yield from walk(value, join(pointer, key))
    elif isinstance(data, list):
        for index, value in enumerate(data):
            yield from walk(value, f"{pointer}/{index}")
