import json
import shutil
import subprocess
import sys

import jsonschema
import pytest

import harnesscard
from tests.support import COMPLETE_CARD, ROOT

LEADERBOARD = ROOT / "examples" / "leaderboard"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leaderboard")
    subprocess.run([sys.executable, LEADERBOARD / "build.py", folder], check=True)
    return folder


def test_the_submissions_are_what_the_simulation_writes(tmp_path):
    def contents(root):
        files = [path for path in (root / "submissions").rglob("*") if path.is_file()]
        return {path.relative_to(root): path.read_text() for path in [*files, root / "tasks.txt"]}

    subprocess.run([sys.executable, LEADERBOARD / "generate.py", tmp_path], check=True)
    assert contents(tmp_path) == contents(LEADERBOARD)


def test_another_benchmark_or_a_second_entry_neither_stops_the_build_nor_moves_a_score(tmp_path):
    board = shutil.copytree(
        LEADERBOARD, tmp_path / "board", ignore=shutil.ignore_patterns("refused", "*-model-[acd]")
    )
    honest = board / "submissions" / "accepted" / "shell-agent-model-b"
    shutil.copytree(honest, honest.with_name("twin"))
    other = shutil.copytree(honest, honest.with_name("other")) / "results.json"
    other.write_text(other.read_text().replace("simulated-bench", "easier-bench"))
    subprocess.run([sys.executable, board / "build.py", tmp_path], check=True)
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "must be <code>simulated-bench</code>" in page
    assert "<code>shell-agent-model-b</code> already has this model" in page


def test_the_published_schema_stands_alone_and_judges_the_card(site):
    validator = jsonschema.Draft202012Validator(
        json.loads((site / "submission.schema.json").read_text())
    )
    card = harnesscard.load(COMPLETE_CARD).to_dict()
    entry = {"date": "2026-12-01", "open_weights": True, "harness_card": card}
    assert validator.is_valid(entry)
    card["execution"]["max_steps"] = 0
    assert not validator.is_valid(entry)


def test_models_are_ranked_only_within_a_harness_and_each_row_links_to_its_card(site, browser):
    page = browser.new_page(viewport={"width": 375, "height": 700})
    page.goto((site / "index.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    ranks = {}
    for section in page.locator("section").all():
        fingerprint = section.locator(".note").inner_text()
        rows = section.locator("tbody tr").all()
        ranks[section.locator("h2").inner_text()] = [
            r.locator("td").first.inner_text() for r in rows
        ]
        for row in rows:
            card = (site / row.locator("a").get_attribute("href")).read_text(encoding="utf-8")
            assert fingerprint[:16] in card
    assert ranks["review-agent 1.0"] == ["not ranked"]
    assert [len(ranks[name]) for name in ("shell-agent 1.0", "editor-agent 1.0")] == [3, 2]
    assert ranks["shell-agent 1.0"][0][0] == ranks["editor-agent 1.0"][0][0] == "1"
    assert page.locator("dt").count() == 7
