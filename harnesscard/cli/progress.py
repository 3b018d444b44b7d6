"""Progress of long reads, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

_QUIET_SECONDS = 0.5
_LOG_EVERY_SECONDS = 2.0


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of (done, total): a bar in a terminal, and a line now and then in a log."""
    from rich.console import Console
    from rich.progress import Progress

    in_terminal = sys.stderr.isatty()
    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(label)
    due = monotonic() + (_QUIET_SECONDS if in_terminal else _LOG_EVERY_SECONDS)

    def report(done: int, total: int) -> None:
        nonlocal due
        if monotonic() < due:
            return
        if in_terminal:
            bar.update(task, completed=done, total=total)
            bar.start()
        else:
            print(f"{label}: {done / max(total, 1):.0%}", file=sys.stderr, flush=True)
            due = monotonic() + _LOG_EVERY_SECONDS

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()
