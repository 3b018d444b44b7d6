"""Set up .venv from the lock file and run the tests. Arguments go to pytest."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

OLDEST_PYTHON = (3, 11)


def main() -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("harnesscard needs Python 3.11 or later")
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    install = ["pip", "install", "--quiet", "--constraint", "requirements.lock", "-e", ".[dev]"]
    for step in (install, ["pytest", "--numprocesses=auto", "--dist=loadfile", *sys.argv[1:]]):
        if code := subprocess.call([PYTHON, "-m", *step], cwd=ROOT):
            return code
    return 0


if __name__ == "__main__":
    sys.exit(main())
