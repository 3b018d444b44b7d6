"""`python -m fuzz NAME [SECONDS]` fuzzes one target with atheris (`pip install atheris`).

It goes on after a failure, saves the first input of each in build/crashes/, and then exits with 1.
"""

import os
import pkgutil
import shutil
import sys
import tempfile
import time
import traceback
from importlib import import_module
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["harnesscard"]):
    import harnesscard

    for module in pkgutil.walk_packages(harnesscard.__path__, "harnesscard."):
        import_module(module.name)

from fuzz.mutation import mutated
from fuzz.running import run
from fuzz.targets import LARGEST_SEED, ROOT, SUFFIXES, TARGETS, seeds

CRASHES = ROOT / "build" / "crashes"


def mutate(data: bytes, most: int, seed: int) -> bytes:
    body = mutated(data[1:], seed) if seed % 8 else None
    first = (data[0] if data else 0) % len(SUFFIXES) + len(SUFFIXES) * (seed // 8 % 30)
    return (bytes([first]) + (body or atheris.Mutate(data[1:], max(most - 1, 1))))[:most]


def place_of(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    ours = (ROOT / "harnesscard", ROOT / "fuzz")
    last = next(f for f in reversed(frames) if any(map(Path(f.filename).is_relative_to, ours)))
    return f"{Path(last.filename).stem}-{last.lineno}"


def main(name: str, seconds: str = "180") -> None:
    CRASHES.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix="fuzz-"))
    (corpus := scratch / "corpus").mkdir()
    for number, seed in enumerate(seeds(name)):
        (corpus / str(number)).write_bytes(seed)
    failures: set[Path] = set()
    tried, deadline = 0, time.monotonic() + float(seconds)

    def try_input(data: bytes) -> None:
        nonlocal tried
        tried += 1
        try:
            run(name, data, scratch)
        except Exception as error:
            if (saved := CRASHES / f"{name}-{place_of(error)}") not in failures:
                failures.add(saved)
                saved.write_bytes(data)
                print(f"CRASH {saved.name}: {error!r:.200}", flush=True)
        if time.monotonic() > deadline:
            # libFuzzer never returns, and would exit with 0.
            print(f"{name}: {tried:,} inputs, {len(failures)} failures", flush=True)
            shutil.rmtree(scratch)
            os._exit(bool(failures))

    limits = [f"-max_len={2 * LARGEST_SEED}", "-timeout=60", "-rss_limit_mb=4096", "-verbosity=0"]
    arguments = [sys.argv[0], str(corpus), *limits, f"-artifact_prefix={CRASHES}/"]
    atheris.Setup(arguments, try_input, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\nThe targets are: {', '.join(TARGETS)}")
    main(*sys.argv[1:3])
