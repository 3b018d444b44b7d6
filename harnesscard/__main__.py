"""Run the command as `python -m harnesscard`."""

from harnesscard.cli import main

if __name__ == "__main__":
    main(prog_name="harnesscard")
