"""The site, deployed by the workflow's own step in a scratch repository, and served on loopback."""

import functools
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from harnesscard import __version__
from tests.docs.commands import environment
from tests.installed.running import git, run
from tests.support import ROOT, require_program

_LEFT_BY_TOOLS = shutil.ignore_patterns(
    *(".git", ".venv", ".*_cache", ".hypothesis", "__pycache__", "node_modules"),
    *("build", "dist", "site"),
)


class Site(NamedTuple):
    repository: Path
    published: Path
    address: str
    version: str


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


def _deploy(repository, address):
    workflow = yaml.safe_load((ROOT / ".github/workflows/pages.yml").read_text(encoding="utf-8"))
    (step,) = (step for step in workflow["jobs"]["build"]["steps"] if step.get("id") == "mike")
    shutil.copytree(ROOT, repository, ignore=_LEFT_BY_TOOLS)
    run(git("init", "--quiet"), repository)
    run(git("commit", "--quiet", "--allow-empty", "--message", "Start"), repository)
    variables = environment(**dict.fromkeys(step["env"], address))
    run([require_program("bash"), "-eo", "pipefail", "-c", step["run"]], repository, env=variables)
    return repository / "build" / "published"


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    require_program("git")
    served = tmp_path_factory.mktemp("served")
    handler = functools.partial(_QuietHandler, directory=served)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        # As on GitHub Pages, the site is not at its host's root.
        address = f"http://127.0.0.1:{server.server_port}/project/"
        repository = tmp_path_factory.mktemp("scratch") / "repository"
        published = _deploy(repository, address).rename(served / "project")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield Site(repository, published, address, ".".join(__version__.split(".")[:2]))
        server.shutdown()
