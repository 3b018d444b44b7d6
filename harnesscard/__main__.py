"""Start the command, as `harnesscard` or as `python -m harnesscard`."""

import sys


def run() -> None:
    """Load the command line and run it. Loading is long enough for a Ctrl-C to fall into it."""
    try:
        from harnesscard.cli import main
    except KeyboardInterrupt:
        print("harnesscard: interrupted", file=sys.stderr)
        sys.exit(130)
    main(prog_name="harnesscard")


if __name__ == "__main__":
    run()
