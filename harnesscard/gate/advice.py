"""Reword the readers' advice for a submitter, who cannot give the gate a reading option."""

import re
from dataclasses import replace

from harnesscard.findings import Finding, Severity

# Quoted text is the submitter's own, and may hold anything.
_CLAUSE = re.compile(r"(?:;|, or|, unless|^)(?:`[^`]*`|(?!, or|, unless)[^;])*")
_QUOTED = re.compile("`[^`]*`")
_OPTION = re.compile(r"(?:^| )--(?!max-size)[a-z]")
_INSTEAD = "`harnesscard tag` has an option for this, and writes a file that you can submit"


def without_options(finding: Finding) -> Finding:
    """Drop each clause that names an option of `tag`, and point to that command for an error."""
    clauses = _CLAUSE.findall(finding.message)
    kept = [clause for clause in clauses if not _OPTION.search(_QUOTED.sub("", clause))]
    if kept == clauses:
        return finding
    ending = f"; {_INSTEAD}" if finding.severity == Severity.ERROR else ""
    return replace(finding, message=("".join(kept) + ending).lstrip("; "))
