"""`python -m fuzz NAME [SECONDS]` fuzzes one target with atheris (`pip install atheris`).

It goes on after a crash, and saves the first input of each in build/crashes/.
"""

import pkgutil
import sys
import tempfile
import traceback
from importlib import import_module
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["harnesscard"]):
    import harnesscard

    for module in pkgutil.walk_packages(harnesscard.__path__, "harnesscard."):
        import_module(module.name)
    from fuzz.mutation import mutated_json
    from fuzz.targets import LARGEST_SEED, ROOT, SUFFIXES, TARGETS, run, seeds


def mutate(data: bytes, most: int, seed: int) -> bytes:
    body = mutated_json(data[1:], seed) if seed % 8 else None
    first = (data[0] if data else 0) % len(SUFFIXES) + len(SUFFIXES) * (seed // 8 % 30)
    return (bytes([first]) + (body or atheris.Mutate(data[1:], max(most - 1, 1))))[:most]


def main(name: str, seconds: str = "180") -> None:
    crashes = ROOT / "build" / "crashes"
    crashes.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(dir=crashes.parent, prefix="fuzz-"))
    (corpus := scratch / "corpus").mkdir()
    for number, seed in enumerate(seeds(name)):
        (corpus / str(number)).write_bytes(seed)

    def try_input(data: bytes) -> None:
        try:
            run(name, data, scratch)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = next(f for f in reversed(frames) if "harnesscard" in Path(f.filename).parts)
            saved = crashes / f"{name}-{Path(last.filename).stem}-{last.lineno}"
            if not saved.exists():
                saved.write_bytes(data)
                print(f"CRASH {saved.name}: {error!r:.200}", file=sys.stderr)

    limits = [f"-max_total_time={seconds}", f"-max_len={2 * LARGEST_SEED}", "-timeout=60"]
    arguments = [
        sys.argv[0],
        str(corpus),
        *limits,
        f"-artifact_prefix={crashes}/",
        "-rss_limit_mb=4096",
    ]
    atheris.Setup(arguments, try_input, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\nThe targets are: {', '.join(TARGETS)}")
    main(*sys.argv[1:3])
