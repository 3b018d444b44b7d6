"""Read what a part of one of our schemas accepts, across its branches."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from harnesscard import pointers

Schema = dict[str, Any]


class Shape:
    """The schema of one value, with its references and `if` branches laid side by side."""

    def __init__(self, node: Schema, root: Schema) -> None:
        self.node, self.root = node, root
        self.branches = list(self._branches(node))

    def _branches(self, node: Any) -> Iterator[Schema]:
        if not isinstance(node, dict):
            return
        yield node
        if node.get("$ref", "").startswith("#/"):
            yield from self._branches(pointers.resolve(self.root, node["$ref"][1:]))
        for part in node.get("allOf", ()):
            yield from self._branches(part)
        yield from self._branches(node.get("then"))
        yield from self._branches(node.get("else"))
        if "then" not in node:
            # With no `then`, whatever meets the condition is accepted.
            yield from self._branches(node.get("if"))

    def keyword(self, name: str) -> Any:
        """Return a keyword's value in the first branch that has it, or None."""
        return next((branch[name] for branch in self.branches if name in branch), None)

    @property
    def words(self) -> list[Any]:
        """The fixed values that it accepts, its own before the shared words."""
        listed = [word for branch in self.branches for word in branch.get("enum", ())]
        return listed + [branch["const"] for branch in self.branches if "const" in branch]

    @property
    def takes_custom(self) -> bool:
        """Whether it accepts a value spelt `x-some-name`."""
        return any(map(_is_custom, self.branches))

    @property
    def types(self) -> list[str]:
        """The JSON types that it accepts besides its words and custom values."""
        typed = (branch for branch in self.branches if not _is_custom(branch))
        return list(dict.fromkeys(branch["type"] for branch in typed if "type" in branch))

    @cached_property
    def members(self) -> dict[str, "Shape"]:
        """The fields of a closed object."""
        closed = (b for b in self.branches if b.get("additionalProperties") is False)
        properties = next(closed, {}).get("properties", {})
        return {key: Shape(node, self.root) for key, node in properties.items()}

    @property
    def entry(self) -> "Shape | None":
        """The values of a map whose keys are free names."""
        return self._below("additionalProperties")

    @property
    def item(self) -> "Shape | None":
        """The items of a list."""
        return self._below("items")

    def _below(self, keyword: str) -> "Shape | None":
        node = self.keyword(keyword)
        return Shape(node, self.root) if isinstance(node, dict) else None

    def at(self, pointer: str) -> "Shape | None":
        """Return the shape of a descendant, or None where the schema has no such place."""
        shape: Shape | None = self
        for key in pointers.split(pointer):
            if shape is None:
                break
            item = shape.item if key.isdecimal() else None
            shape = shape.members.get(key) or shape.entry or item
        return shape


def _is_custom(branch: Schema) -> bool:
    return str(branch.get("pattern", "")).startswith("^x-")
