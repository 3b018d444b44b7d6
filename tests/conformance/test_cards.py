"""harnesscard itself passes the conformance cases for cards."""

import re

import pytest

import harnesscard
from harnesscard.card.disclosure import is_disclosed
from harnesscard.card.fingerprint import canonical, json_digest, normalize, text_digest
from harnesscard.card.loading import load_bytes
from harnesscard.card.schemas import core_profile
from tests.conformance.cases import each_card_case
from tests.support import ROOT


@each_card_case("valid")
def test_a_valid_card_has_no_finding(case):
    assert harnesscard.validate(case["document"]) == []


@each_card_case("invalid")
def test_an_invalid_card_has_one_finding_at_its_fault(case):
    (finding,) = harnesscard.validate(case["document"])
    # Of a repeated item, a tool may name the item in place of its list.
    assert (finding.pointer or "") in (case["pointer"], case["pointer"] + "/1")


@each_card_case("fingerprints")
def test_fingerprint(case):
    assert canonical(normalize(case["document"])).decode() == case["canonical"]
    assert harnesscard.load(case["document"]).fingerprint == case["fingerprint"]


@each_card_case("digests")
def test_digest(case):
    digest = text_digest(case["text"]) if "text" in case else json_digest(case["value"])
    assert digest == case["digest"]


@each_card_case("disclosure")
def test_disclosure(case):
    card = harnesscard.load(case["document"])
    disclosed = [pointer for pointer in core_profile() if is_disclosed(card, pointer)]
    assert disclosed == case["disclosed"]


@each_card_case("yaml")
def test_reading_yaml(case):
    raw = case["text"].encode()
    if case["document"] is None:
        with pytest.raises(harnesscard.CardError):
            load_bytes(raw, "card.yaml")
    else:
        # Canonical forms tell `true` from 1, which Python's `==` does not.
        assert canonical(load_bytes(raw, "card.yaml").to_dict()) == canonical(case["document"])


def test_the_specs_worked_example_has_the_fingerprint_that_it_shows():
    page = (ROOT / "spec" / "fingerprint.md").read_text(encoding="utf-8")
    text, shown = re.findall(r"```[a-z]+\n(.*?)```", page, re.DOTALL)
    card = load_bytes(text.encode(), "card.yaml")
    assert shown.splitlines() == [canonical(normalize(card.to_dict())).decode(), card.fingerprint]
