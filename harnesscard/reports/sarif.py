"""Findings as a SARIF 2.1.0 log, for code scanning."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from harnesscard.findings import Finding
from harnesscard.rules.registry import RULES
from harnesscard.version import __version__


def sarif_log(findings: Sequence[Finding]) -> dict[str, Any]:
    """Return one run with these findings, and the rules that they break."""
    names = sorted({finding.rule for finding in findings})
    driver = {"name": "harnesscard", "version": __version__, "rules": [*map(_rule, names)]}
    results = [
        {
            "ruleId": finding.rule,
            "ruleIndex": names.index(finding.rule),
            "level": str(finding.severity),
            "message": {"text": finding.message},
            "locations": _locations(finding),
        }
        for finding in findings
    ]
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return {"version": "2.1.0", "runs": [run]}


def _rule(name: str) -> dict[str, Any]:
    if (rule := RULES.get(name)) is None:
        return {"id": name}
    return {
        "id": name,
        "shortDescription": {"text": rule.summary},
        "help": {"text": rule.documentation, "markdown": rule.documentation},
        "defaultConfiguration": {"level": str(rule.severity)},
    }


def _locations(finding: Finding) -> list[dict[str, Any]]:
    if finding.file is None:
        return []
    path = Path(finding.file)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    physical: dict[str, Any] = {"artifactLocation": {"uri": uri}}
    if finding.line is not None:
        physical["region"] = {"startLine": finding.line, "startColumn": finding.column or 1}
    location: dict[str, Any] = {"physicalLocation": physical}
    if finding.pointer:
        location["logicalLocations"] = [{"fullyQualifiedName": finding.pointer}]
    return [location]
