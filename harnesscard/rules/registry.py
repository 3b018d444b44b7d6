"""The table of rules. A rule is a small function, and its docstring is its documentation."""

from collections.abc import Callable, Iterator
from enum import IntEnum, auto
from textwrap import dedent
from typing import Any, NamedTuple

from harnesscard.card.problems import Problem
from harnesscard.findings import Severity

Check = Callable[[Any], Iterator[Problem]]


class Needs(IntEnum):
    """What a rule is given, which decides whether it runs on an invalid card."""

    # The Document, even if it does not parse.
    TEXT = auto()
    # A Card of the valid values. The rule must not reason from what is absent.
    CLAIMS = auto()
    # A valid Card. A typo would otherwise be reported again, as a gap.
    VALID_CARD = auto()


class Rule(NamedTuple):
    """A rule. One with no `check` is the loader's or the schema's, and cannot be turned off."""

    name: str
    severity: Severity
    documentation: str
    check: Check | None = None
    needs: Needs = Needs.CLAIMS

    @property
    def summary(self) -> str:
        """The documentation's first paragraph, on one line."""
        return " ".join(self.documentation.partition("\n\n")[0].split())


RULES: dict[str, Rule] = {}


def rule(name: str, severity: Severity, needs: Needs = Needs.CLAIMS) -> Callable[[Check], Check]:
    """Register a function as a rule."""

    def register(check: Check) -> Check:
        first, _, rest = (check.__doc__ or name).partition("\n")
        RULES[name] = Rule(name, severity, f"{first}\n{dedent(rest)}".strip(), check, needs)
        return check

    return register
