"""Mutate JSON by its structure, since a changed byte rarely gets past the parser."""

import json
import random
from typing import Any

from harnesscard import pointers

ODD_VALUES = (
    *(None, True, False, 0, -1, 0.5, 1e308, 10**30, float("nan"), float("inf")),
    *("", " ", "0", "x", "a/b~", "\ud800", "\x1b[2J", "none", "undisclosed", "per_task", "x-a"),
    *([], {}, [None], [[]], [{}], ["a"], {"": None}, {"a": {}}),
)


def mutated_json(raw: bytes, seed: int) -> bytes | None:
    """Return the document with one value replaced, removed or repeated; None if it is no JSON."""
    try:
        data = json.loads(raw)
        places = list(pointers.walk(data))
    except (ValueError, RecursionError):
        return None
    if len(places) < 2:
        return None
    chance = random.Random(seed)
    pointer, value = chance.choice(places[1:])
    holder = pointers.resolve(data, pointers.parent(pointer))
    key: Any = pointers.split(pointer)[-1]
    key = int(key) if isinstance(holder, list) else key
    roll = chance.random()
    if roll < 0.2:
        del holder[key]
    elif roll < 0.3 and isinstance(holder, list):
        holder.append(value)
    elif roll < 0.45:
        holder[key] = json.loads(json.dumps(chance.choice(places[1:])[1]))
    else:
        holder[key] = chance.choice(ODD_VALUES)
    return json.dumps(data).encode()
