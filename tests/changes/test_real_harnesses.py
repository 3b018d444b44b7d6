"""Diffs of the example cards, against what their sources say."""

import harnesscard
from tests.support import EXAMPLE_CARDS


def moved(old, new):
    found = harnesscard.diff(EXAMPLE_CARDS / f"{old}.yaml", EXAMPLE_CARDS / f"{new}.yaml")
    assert found.verdict == "different"
    kinds = ("changed", "added", "removed")
    return {c.pointer: (c.old, c.new) for c in found.changes if c.kind in kinds}


def test_mini_swe_agent_from_1_17_5_to_2_4_6():
    """The two releases' SWE-bench configs and code differ in these, and keep the same budgets."""
    changes = moved("mini-swe-agent-1.17.5", "mini-swe-agent-2.4.6")
    old_stops, new_stops = changes.pop("/scheduling/stopping")
    assert set(new_stops) == {*old_stops, "repeated_errors"}
    for prompt in ("system", "task", "format_error", "observation"):
        assert changes.pop(f"/context/prompts/{prompt}/digest")
    assert changes == {
        "/models/primary/temperature": (0, "provider_default"),
        "/tool/calling": ("text", "native"),
        "/tool/parallel_calls": (False, True),
        "/context/reasoning_history": ("dropped", "kept"),
        "/context/rejected_replies": ("kept", "dropped"),
        "/scheduling/max_format_errors": ("unlimited", 3),
        "/observability/trajectory_format/version": ("1", "1.1"),
        "/extensions/mini-swe-agent/interpreter": ("bash -lc", "bash -c"),
        "/extensions/mini-swe-agent/sets_bash_env": (False, True),
    }


def test_h2_against_h3_is_the_table_of_zhang_et_al():
    retried = ["rate_limit", "timeout", "transient_network"]
    assert moved("h2-improved", "h3-full") == {
        "/tool/retryable_errors": (retried, ["malformed_output", *retried]),
        "/scheduling/escalation": (["return_error"], ["restore_checkpoint", "return_error"]),
        "/scheduling/rollback": ("none", {"max_depth": 3}),
        "/observability/checkpoints": ("none", {"retained": 10}),
        "/observability/traces": ("steps", "full"),
        "/verification/schema_validation": ("schema", "full"),
        "/verification/self_check": ("none", "each_step"),
        "/verification/anomaly_detection": ("none", ["action_loop", "context_contradiction"]),
        "/verification/drift_check": ("none", {"every_steps": 5, "threshold": 2}),
        "/governance/permission_model": ("permissive", "allowlist"),
    }
