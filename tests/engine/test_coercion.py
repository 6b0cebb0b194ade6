import pytest

from skillhub.engine.coercion import coerced

INTEGER, TEXT, LIST = {"type": "integer"}, {"type": "string"}, {"type": "array"}
CASES = [
    (INTEGER, "5", 5),
    (INTEGER, "5.5", "5.5"),
    (INTEGER, "007", "007"),
    (INTEGER, "true", "true"),
    (INTEGER, None, None),
    (TEXT, 42, "42"),
    (TEXT, "42", "42"),
    (TEXT, 1.10, 1.10),
    (TEXT, True, True),
    ({"type": "boolean"}, "false", False),
    ({"type": "string", "enum": ["GET", "POST"]}, "get", "GET"),
    ({"enum": ["Ab", "aB"]}, "ab", "ab"),
    (LIST, "a.txt", ["a.txt"]),
    (LIST, '["a", "b"]', ["a", "b"]),
    (LIST, "a, b", "a, b"),
    ({"anyOf": [INTEGER, TEXT]}, "5", "5"),
    ({}, "5", "5"),
]


@pytest.mark.parametrize(("rules", "given", "expected"), CASES)
def test_a_value_changes_only_if_it_must_and_can_mean_one_thing(rules, given, expected):
    (value,) = coerced({"properties": {"x": rules}, "required": ["x"]}, {"x": given}).values()
    assert (value, type(value)) == (expected, type(expected))


def test_an_optional_argument_that_is_empty_is_left_out_unless_it_may_be():
    schema = {"properties": {"a": INTEGER, "b": INTEGER, "c": TEXT, "d": {"type": ["integer", "null"]}}}
    assert coerced(schema, {"a": None, "b": "", "c": "", "d": None}) == {"c": "", "d": None}
