"""Run the tests on this Python in a scratch environment, without the lock file.

The package's dependencies are the newest that pyproject.toml allows, or with `--lowest` the oldest.
"""

import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def lowest_versions() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    return [wanted.replace(">=", "==") for group in groups for wanted in group if ">=" in wanted]


def main() -> int:
    pins = lowest_versions() if "--lowest" in sys.argv else []
    arguments = [argument for argument in sys.argv[1:] if argument != "--lowest"]
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        python = [Path(folder) / "bin" / "python", "-m"]
        install = [*python, "pip", "install", "--quiet", "-e", ".[dev]", *pins]
        test = [*python, "pytest", "--numprocesses=auto", "--dist=loadfile", *arguments]
        return subprocess.call(install, cwd=ROOT) or subprocess.call(test, cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main())
