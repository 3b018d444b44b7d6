import shutil
import subprocess

import pytest

from tests.installed.running import git
from tests.support import ROOT, require_program

_NOT_SOURCE = ".git", ".venv", "node_modules", "__pycache__", ".*_cache", "site", "dist", "build"


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """A git repository of the working tree, so that uncommitted work is what gets installed."""
    require_program("git")
    folder = tmp_path_factory.mktemp("project") / "harnesscard"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(*_NOT_SOURCE))
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Snapshot"], ["tag", "v1"]):
        subprocess.run(git(*arguments), cwd=folder, check=True, capture_output=True)
    return folder
