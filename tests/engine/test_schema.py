import pytest

from skillhub.engine import schema
from skillhub.engine.schema import check_arguments, checked_schema


def with_a(rules, **more):
    return {"properties": {"a": rules}, **more}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (with_a({"type": "text"}), "properties.a.type"),
        ({"city": {"type": "string"}}, "put city under"),
        ({"type": "array"}, "must be"),
        (with_a({"$ref": "https://schemas.example/a.json"}), "does not point inside"),
        (with_a({"$ref": "#/$defs/gone"}), "does not point inside"),
        (with_a({"pattern": "("}), "regex"),
        (with_a({"patternProperties": {}}), "patternProperties"),
        (with_a({"description": "x" * 50_000}), "longer than"),
    ],
)
def test_an_unusable_schema_names_the_cause(given, cause):
    with pytest.raises(ValueError, match=cause):
        checked_schema(given)


def test_a_local_reference_is_followed():
    stored = checked_schema(with_a({"$ref": "#/$defs/n"}, **{"$defs": {"n": {"type": "integer"}}, "$schema": "x"}))
    with pytest.raises(ValueError, match="a: 'one' is not of type 'integer'"):
        check_arguments(stored, {"a": "one"})


DOUBLING = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)} | {"d40": {}}


@pytest.mark.parametrize(
    "given",
    [
        with_a({"pattern": "^(a|aa)+$"}),
        {"allOf": [{"$ref": "#"}]},
        with_a({"$ref": "#/$defs/d0"}, **{"$defs": DOUBLING}),
    ],
    ids=["a pattern that backtracks", "a loop", "references that double"],
)
def test_a_check_that_would_never_end_gives_up(given, monkeypatch):
    monkeypatch.setattr(schema, "CHECK_SECONDS", 0.05)
    with pytest.raises(ValueError, match="too complex"):
        check_arguments(checked_schema(given), {"a": "a" * 80 + "!"})
