import pytest

from skillhub.skillformat import MAX_SKILL_BYTES, SkillFileError, parse


def file_with(fields: str) -> str:
    return f"---\nname: tides\n{fields}\n---\nRead the table.\n"


REFUSED: dict[str, tuple[str | bytes, str]] = {
    "empty": ("", "neither a description nor instructions"),
    "only a name": ("---\nname: tides\n---\n", "neither a description nor instructions"),
    "no name": ("Read the table.", "no name"),
    "long name": (f"# {'t' * 201}\nTides.", "201 characters"),
    "no slug": ("# 🌊!\nTides.", "no letter or digit"),
    "too large": (b"t" * (MAX_SKILL_BYTES + 1), "larger than 1 MiB"),
    "too large once encoded": ("潮" * (MAX_SKILL_BYTES // 2), "larger than 1 MiB"),
    "not UTF-8": ("# Tides\nMarée".encode("latin-1"), "Line 2: .* UTF-8"),
    "UTF-16": ("# Tides".encode("utf-16"), "Line 1: .* UTF-8"),
    "half a character": ("# Tides\n\ud83d", "Line 2: .* UTF-8"),
    "NUL": ("# Tides\n\0", "Line 2: .* NUL"),
    "escaped NUL": (file_with('description: "a\\0"'), "Line 3: .* NUL"),
    "escaped half character": (file_with('description: "a\\ud83d"'), "Line 3: .* half"),
    "alias": (file_with("a: &x [1]\nb: [*x, *x]"), "Line 4: YAML aliases"),
    "alias after a mistake": (file_with("z: y: x\na: &x [1]\nb: *x"), "Line 5: YAML aliases"),
    "deep": (file_with("a: " + "[" * 100_000), "Line 3: .* nested"),
    "wide": (file_with("a: [" + "1," * 20_000 + "]"), "Line 3: .* too many values"),
    "too many tools": (file_with("allowed-tools:" + "".join(f" t{n}" for n in range(501))), "Line 3: .* 500 tools"),
    "never closed": ("\n---\nname: tides\n", "Line 2: .* never closed"),
    "closed only by a later rule": (file_with("\n# Tides\n\nHigh water first."), 'Line 6: .* not "key: value"'),
    "never opened": ("name: tides\n---\nRead the table.", "Line 1: .* no opening"),
    "not first": ("# Tides\n" + file_with("allowed-tools: x"), "Line 2: .* must come first"),
    "tool list beyond repair": (file_with("allowed-tools:\n    a: b\n  - c"), "Line 3: .* not valid YAML"),
}


@pytest.mark.parametrize(("source", "message"), REFUSED.values(), ids=list(REFUSED))
def test_a_refusal_names_the_cause(source: str | bytes, message: str) -> None:
    with pytest.raises(SkillFileError, match=message):
        parse(source)


def test_a_file_of_exactly_the_limit_is_read() -> None:
    assert parse(file_with("description: Tides.").ljust(MAX_SKILL_BYTES, "x")).name == "tides"
