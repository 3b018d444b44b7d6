"""Time whole commands side by side, and put the figures in the docs."""

import compileall
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
Command = Sequence[str | Path]


class Cost(NamedTuple):
    """What a command used. The peak is that of its largest process."""

    wall_seconds: float
    cpu_seconds: float
    peak_mib: float


def program(name: str) -> Path:
    """Return a command of the running environment."""
    return Path(sys.executable).with_name(name)


def measure(command: Command) -> Cost:
    """Run a command once. It must succeed."""
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{command[0]} failed:\n{log.read()[-2000:].decode(errors='replace')}")
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * bytes_per_unit / 2**20)


def compare(
    commands: Sequence[Command], rounds: int, summary: Callable[[Sequence[float]], float] = median
) -> list[Cost]:
    """Return each command's typical cost. They take turns, so that load falls on all alike."""
    # An install compiles the source. A checkout might otherwise compile it at every start.
    compileall.compile_dir(ROOT / "harnesscard", quiet=1)
    runs = [[measure(command) for command in commands] for _ in range(rounds)]
    return [Cost(*map(summary, zip(*costs, strict=True))) for costs in zip(*runs, strict=True)]


def machine() -> str:
    """Describe the hardware and the interpreter."""
    system = f"{platform.system()} {platform.machine()}"
    return f"{os.cpu_count()} cores, {system}, Python {platform.python_version()}"


def publish(page: str, name: str, markdown: str) -> None:
    """Print figures. With `--write`, also put them in the page's block of that name."""
    print(markdown)
    if "--write" not in sys.argv:
        return
    path = ROOT / page
    block = re.compile(rf"(<!-- figures: {name} -->\n).*?(<!-- end of figures -->)", re.DOTALL)
    text, found = block.subn(
        lambda hit: f"{hit[1]}\n{markdown.strip()}\n\n{hit[2]}", path.read_text(encoding="utf-8")
    )
    if found != 1:
        sys.exit(f"{page} has no block for the figures {name!r}")
    path.write_text(text, encoding="utf-8")
