"""Tests against the real tools. They are collected only when HARNESSCARD_LIVE is set.

    HARNESSCARD_LIVE=1 pytest tests/live

They install about 1 GB into a scratch environment. To keep that between runs, name a folder for
it in HARNESSCARD_LIVE_ENV.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

collect_ignore_glob = [] if os.environ.get("HARNESSCARD_LIVE") else ["*.py"]

TOOLS = ("inspect-ai==0.3.298", "mini-swe-agent==2.4.6")


@pytest.fixture(scope="session")
def tools_python(tmp_path_factory):
    """The Python of an environment that holds the tools, and not harnesscard."""
    folder = Path(os.environ.get("HARNESSCARD_LIVE_ENV") or tmp_path_factory.mktemp("tools"))
    python = folder.absolute() / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if uv := shutil.which("uv"):
        create = [uv, "venv", "--quiet", "--python", sys.executable, folder]
        install = [uv, "pip", "install", "--quiet", "--python", python]
    else:
        create = [sys.executable, "-m", "venv", folder]
        install = [python, "-m", "pip", "install", "--quiet"]
    if not python.exists():
        subprocess.run(create, check=True)
    subprocess.run([*install, *TOOLS], check=True)
    return python


@pytest.fixture(scope="session")
def run_tool(tools_python, tmp_path_factory):
    """Run that Python with no key, no telemetry and nothing to download."""
    home = tmp_path_factory.mktemp("home")
    # LiteLLM ships the vocabulary that Inspect would otherwise fetch.
    vocabulary = next(tools_python.parent.parent.glob("**/litellm_core_utils/tokenizers"))
    environment = {
        "PATH": os.defpath,
        "HOME": str(home),
        "TIKTOKEN_CACHE_DIR": str(vocabulary),
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "HF_HUB_OFFLINE": "1",
        "DO_NOT_TRACK": "1",
        "MSWEA_CONFIGURED": "true",
        "MSWEA_SILENT_STARTUP": "1",
        "MSWEA_GLOBAL_CONFIG_DIR": str(home),
    }

    def run(*arguments, cwd):
        done = subprocess.run(
            [tools_python, *arguments],
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
