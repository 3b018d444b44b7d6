"""Progress of long reads, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from time import monotonic

_QUIET_SECONDS = 0.5
_LOG_EVERY_SECONDS = 2.0

_Report = Callable[[int, int], None]


def progress(label: str) -> AbstractContextManager[_Report]:
    """Give a function of (done, total): a bar in a terminal, and a line now and then in a log."""
    return _bar(label) if sys.stderr.isatty() else _lines(label)


@contextmanager
def _bar(label: str) -> Iterator[_Report]:
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(label)
    due = monotonic() + _QUIET_SECONDS

    def report(done: int, total: int) -> None:
        if monotonic() >= due:
            bar.update(task, completed=done, total=total)
            bar.start()

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()


@contextmanager
def _lines(label: str) -> Iterator[_Report]:
    due = monotonic() + _LOG_EVERY_SECONDS

    def report(done: int, total: int) -> None:
        nonlocal due
        if monotonic() >= due:
            print(f"{label}: {done / max(total, 1):.0%}", file=sys.stderr, flush=True)
            due = monotonic() + _LOG_EVERY_SECONDS

    yield report
