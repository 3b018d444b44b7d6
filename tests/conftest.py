import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from harnesscard.cli import main
from tests.support import REAL_DATA, card_text, require, require_program

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture
def cli():
    """Run the command in this process. An exception that would be a traceback fails the test."""

    def run(*arguments, **options):
        words = [str(argument) for argument in arguments]
        return CliRunner().invoke(main, words, catch_exceptions=False, **options)

    return run


@pytest.fixture
def write_card(tmp_path):
    """Write the complete card with (old, new) replacements, and return its path."""

    def write(*replacements, name="card.yaml"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(card_text(*replacements), encoding="utf-8", newline="")
        return path

    return write


@pytest.fixture(scope="session")
def real_data():
    require(REAL_DATA.is_dir(), "the folder of other tools' real files is absent")
    return REAL_DATA


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = require_program("chromium", "chromium-browser", "google-chrome")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=quiet)
        yield chromium
        chromium.close()
