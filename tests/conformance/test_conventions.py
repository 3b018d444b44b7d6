"""The schemas keep to the conventions that make them portable and self-describing."""

import re

import pytest

import harnesscard
from harnesscard import pointers
from harnesscard.card.fields import fields
from harnesscard.card.schemas import core_profile, schema_text
from harnesscard.card.words import LAYERS, MEANINGS
from tests.conformance.cases import SCHEMA_NAMES, card_with

ONE_SCHEMA = {"if", "then", "else", "not", "items", "additionalProperties", "propertyNames"}
SCHEMAS_BY_NAME = {"properties", "definitions"}
# Each of these means the same in draft-07 and in 2020-12.
PORTABLE = {
    *("$id", "$ref", "$comment", "title", "description", "examples", "allOf"),
    *("type", "enum", "const", "required", "pattern", "minLength", "maxLength"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
    *("minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties"),
    *ONE_SCHEMA,
    *SCHEMAS_BY_NAME,
}
FIELDS = list(fields().values())
LAYER_FIELDS = [field for field in FIELDS if pointers.split(field.pointer)[0] in LAYERS]


def subschemas(node):
    if isinstance(node, dict):
        yield node
        below = [node[key] for key in ONE_SCHEMA & node.keys()] + node.get("allOf", [])
        below += [part for key in SCHEMAS_BY_NAME & node.keys() for part in node[key].values()]
        for part in below:
            yield from subschemas(part)


def is_valid(field, value):
    return harnesscard.validate(card_with(field, value)) == []


@pytest.mark.parametrize("name", SCHEMA_NAMES)
def test_a_schema_uses_portable_keywords_only(name):
    for node in subschemas(harnesscard.schema(name)):
        assert node.keys() <= PORTABLE
        # Draft-07 ignores whatever stands beside a reference, and reads a list of `items` by place.
        assert "$ref" not in node or len(node) == 1, node
        assert not isinstance(node.get("items"), list)


@pytest.mark.parametrize("name", SCHEMA_NAMES)
def test_a_schema_is_self_contained_and_names_no_domain(name):
    schema = harnesscard.schema(name)
    assert re.fullmatch(r"urn:uuid:[0-9a-f-]{36}", schema["$id"])
    own_ids = {node["$id"] for node in subschemas(schema) if "$id" in node}
    for node in subschemas(schema):
        assert node.get("$ref", "#").partition("#")[0] in {"", *own_ids}
    assert set(re.findall(r"https?://([^/\"]+)", schema_text(name))) <= {"example.org"}


@pytest.mark.parametrize("name", SCHEMA_NAMES)
def test_patterns_avoid_classes_that_differ_between_languages(name):
    for node in subschemas(harnesscard.schema(name)):
        assert not re.search(r"\\[dDwWsSbB]", node.get("pattern", "")), node


def test_every_member_of_a_closed_object_is_a_described_field():
    for node in subschemas(harnesscard.schema()):
        if node.get("additionalProperties") is False:
            for key, member in node["properties"].items():
                assert member["title"], key
                assert member["description"].endswith("."), key
                assert member["examples"], key


def test_every_example_is_valid_in_its_field():
    examples = [(field, one) for field in FIELDS for one in field.shape.node["examples"]]
    assert [field.pointer for field, example in examples if not is_valid(field, example)] == []


def test_every_word_is_an_example_so_that_editors_complete_it():
    shapes = [field.shape for field in FIELDS if field.pointer.count("/") > 1]
    for shape in (*shapes, *(shape.item for shape in shapes if shape.item)):
        assert [word for word in shape.words if word not in shape.node["examples"]] == []


def test_every_value_has_a_definition_and_every_definition_a_value():
    for field in FIELDS:
        words = {*field.shape.words, *(field.shape.item.words if field.shape.item else ())}
        if field.pointer != "/spec":
            assert words - MEANINGS.keys() <= field.values.keys() <= words, field.pointer


def test_every_choice_in_a_layer_takes_a_custom_value():
    for field in LAYER_FIELDS:
        if field.values.keys() - MEANINGS.keys():
            assert is_valid(field, ["x-a"] if field.shape.item else "x-a"), field.pointer


@pytest.mark.parametrize("word", ["undisclosed", "per_task", "per_model"])
def test_every_field_of_a_layer_takes_the_open_words(word):
    settings = [
        field for field in LAYER_FIELDS if field.key != "<name>" and field.key not in LAYERS
    ]
    assert [field.pointer for field in settings if not is_valid(field, word)] == []


@pytest.mark.parametrize("nothing", [None, [], ""])
def test_no_field_of_a_layer_takes_an_empty_value(nothing):
    assert [field.pointer for field in LAYER_FIELDS if is_valid(field, nothing)] == []


def test_the_core_profile_has_the_papers_43_fields_in_the_schemas_order():
    layers = [pointers.split(pointer)[0] for pointer in core_profile()]
    # Counted in the paper's table 3.
    assert [layers.count(layer) for layer in LAYERS] == [8, 6, 6, 6, 6, 6, 5]
    assert list(core_profile()) == [field.pointer for field in FIELDS if field.core]
