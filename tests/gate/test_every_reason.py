"""A fault in the results hides no other that can honestly be judged."""

import json

import pytest

POLICY = "tasks: tasks.txt\nmin_trials: 2"
ROW_FAULTS = ["missing-tasks", "too-few-trials"]
ROWS = [
    {"task": "a", "trial": 1, "score": 1},
    {"task": "a", "trial": 2, "score": 0},
    {"task": "b", "trial": 1, "score": 0},
]


@pytest.fixture
def folder(submission, tmp_path):
    (tmp_path / "tasks.txt").write_text("a\nb\nc\n")
    return submission


def rules(errors):
    return [error["rule"] for error in errors]


def write_table(folder, *lines):
    (folder / "results.json").unlink()
    (folder / "results.csv").write_text("\n".join(lines))


def write_tagged(folder, **changes):
    path = folder / "results.json"
    path.write_text(
        json.dumps(json.loads(path.read_text()) | {"rows": ROWS, "claimed_score": 0.9} | changes)
    )


@pytest.mark.parametrize(
    ("cells", "unreadable", "is_claim_judged"),
    [
        ("0,free,5", 1, True),
        ("0,1,many", 1, True),
        ("maybe,1,5", 1, False),
        ("250,1,5", 1, False),
        ("maybe,free,many", 3, False),
    ],
)
def test_an_unreadable_cell(gate, folder, cells, unreadable, is_claim_judged):
    header = "model,claimed_score,task,trial,score,cost,input_tokens"
    write_table(folder, header, "m,0.9,a,1,1,1,5", "m,0.9,a,2,0,1,5", f"m,0.9,b,1,{cells}")
    assert rules(gate(folder, POLICY)) == [
        *["unreadable-results"] * unreadable,
        *["claimed-score-mismatch"] * is_claim_judged,
        *ROW_FAULTS,
    ]


@pytest.mark.parametrize(
    ("changes", "is_claim_judged"),
    [
        ({"notes": "mine"}, True),
        ({"model": "m"}, True),
        ({"rows": [row | {"seconds": 3} for row in ROWS]}, True),
        ({"rows": [row | {"trial": row["trial"] - 1} for row in ROWS]}, True),
        ({"claimed_score": 90}, False),
        ({"rows": [row | {"score": "pass"} for row in ROWS]}, False),
        ({"rows": [{"task": row["task"]} for row in ROWS]}, False),
    ],
)
def test_a_tagged_file_that_fails_the_schema(gate, folder, changes, is_claim_judged):
    write_tagged(folder, **changes)
    found = rules(gate(folder, POLICY))
    assert found[0] not in ("claimed-score-mismatch", *ROW_FAULTS)
    assert found[-2:] == ROW_FAULTS
    assert ("claimed-score-mismatch" in found) == is_claim_judged


@pytest.mark.parametrize("rows", [[*ROWS, {"name": "c", "score": 1}], [*ROWS, "c"], {"c": 1}])
def test_rows_that_do_not_name_their_tasks_are_not_judged(gate, folder, rows):
    write_tagged(folder, rows=rows)
    found = rules(gate(folder, POLICY))
    assert found
    assert not {"claimed-score-mismatch", *ROW_FAULTS}.intersection(found)


def test_each_of_mixed_models_is_checked_on_its_own(gate, folder):
    lines = [f"{model},{task},1,0" for model in "mn" for task in "ab"]
    write_table(folder, "model,task,trial,score", *lines, "m,a,2,1", "m,b,2,1")
    mixed, missing, few = gate(folder, POLICY)
    assert rules([mixed, missing, few]) == ["submission-layout", *ROW_FAULTS]
    assert missing["message"].startswith("for `m` and `n`, ")
    assert few["message"].startswith("for `n`, ")


def test_a_tagged_file_beside_its_source_is_checked(gate, folder):
    write_tagged(folder)
    (folder / "raw.csv").write_text("model,task,score\nm,a,1\n")
    errors = gate(folder, POLICY)
    assert rules(errors) == ["submission-layout", "claimed-score-mismatch", *ROW_FAULTS]
    assert "if `results.json` was tagged from the rest, remove" in errors[0]["message"]


def test_blank_scores_are_named_once(cli, folder, tmp_path):
    write_table(folder, "model,task,score", "m,a,1", "m,b,")
    (policy := tmp_path / "policy.yaml").write_text("spec: harnesscard-policy/1.0")
    report = json.loads(cli("gate", folder, "--policy", policy, "--format", "json").stdout)
    assert rules(report["findings"]).count("unscored-attempts") == 1
    assert report["score"] == 50
