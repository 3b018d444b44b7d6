"""Build the leaderboard's static page: `python examples/leaderboard/build.py FOLDER`.

It uses only harnesscard's public commands and functions, so it can be copied and changed.
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import jinja2
import jsonschema

import harnesscard
from harnesscard.analysis import compare_locked, read_results

HERE = Path(__file__).resolve().parent
BENCHMARK = {"name": "simulated-bench"}


def submission_schema():
    """Return the leaderboard's own schema, with the card schema embedded."""
    schema = json.loads((HERE / "submission.schema.json").read_text(encoding="utf-8"))
    return schema | {"$defs": {"harness_card": harnesscard.schema("card")}}


def gate(folder):
    command = [sys.executable, "-I", "-m", "harnesscard", "gate", "--policy", "policy.yaml"]
    command += ["--format", "json", "--", str(folder.relative_to(HERE))]
    done = subprocess.run(command, cwd=HERE, stdout=subprocess.PIPE)
    if done.returncode > 1:
        sys.exit(f"the gate could not run on {folder}")
    return json.loads(done.stdout)


def review(folder, schema):
    """Return a submission's entry. It has `reasons` if it is refused."""
    decision = gate(folder)
    reasons = [found["message"] for found in decision["findings"] if found["severity"] == "error"]
    entry = {"name": folder.name, "folder": folder, "reasons": reasons, **decision}
    if reasons:
        return entry
    try:
        card = harnesscard.load(folder / "card.yaml")
        form = {**json.loads((folder / "entry.json").read_bytes()), "harness_card": card.to_dict()}
        jsonschema.validate(form, schema)
        read_results(folder / "results.json")
        benchmark = json.loads((folder / "results.json").read_bytes())["benchmark"]
    except jsonschema.ValidationError as error:
        return entry | {"reasons": [f"entry.json: {error.message}"]}
    except (KeyError, OSError, TypeError, ValueError):
        return entry | {
            "reasons": ["card.yaml, results.json or entry.json is missing or malformed"]
        }
    if benchmark != BENCHMARK:
        return entry | {"reasons": [f"the benchmark in results.json must be `{BENCHMARK['name']}`"]}
    return entry | {"card": card, "date": form["date"]}


def track(entries, site):
    """Compare one harness's entries, given by model, and write its card's page."""
    card = next(iter(entries.values()))["card"]
    page = f"cards/{card.fingerprint.removeprefix('hc1:')[:16]}.html"
    (site / page).write_text(harnesscard.render(card, format="html"), encoding="utf-8")
    files = [entry["folder"] / "results.json" for entry in entries.values()]
    analysis = compare_locked(read_results(files))
    return {
        "name": f"{card.get('/harness/name')} {card.get('/harness/version', '')}",
        "fingerprint": card.fingerprint,
        "page": page,
        "analysis": analysis,
        "ranked": analysis.harness_status == "locked" and len(analysis.cells) > 1,
        "entries": entries,
    }


def build(site):
    (site / "cards").mkdir(parents=True, exist_ok=True)
    schema = submission_schema()
    folders = sorted(path for path in HERE.glob("submissions/*/*") if path.is_dir())
    entries = [review(folder, schema) for folder in folders]
    by_harness = defaultdict(dict)
    for entry in sorted((e for e in entries if not e["reasons"]), key=lambda e: e["date"]):
        # The analysis would pool a second entry's rows into the first one's score.
        first = by_harness[entry["fingerprint"]].setdefault(entry["model"], entry)
        if first is not entry:
            entry["reasons"] = [f"`{first['name']}` already has this model under this harness"]
    tracks = [track(group, site) for group in sorted(by_harness.values(), key=len, reverse=True)]
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(HERE), autoescape=True)
    refused = [entry for entry in entries if entry["reasons"]]
    page = templates.get_template("page.html").render(tracks=tracks, refused=refused)
    (site / "index.html").write_text(page, encoding="utf-8")
    (site / "submission.schema.json").write_text(json.dumps(schema, indent=2), encoding="utf-8")
    tally = f"{len(entries) - len(refused)} accepted, {len(refused)} refused"
    print(f"Wrote {site / 'index.html'}: {tally}.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build(Path(sys.argv[1]))
