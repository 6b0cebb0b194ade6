import hashlib
from collections import UserDict

import pytest

from skillhub.skillformat import MAX_BUNDLE_BYTES, MAX_FILES, SkillFileError, check_paths, parse, parse_bundle
from tests.skillformat.sources import skill_text

TEXT = skill_text(fields="allowed-tools: hive-scale\ntriggers: [swarm]")
DIGEST = hashlib.sha256(TEXT.encode()).hexdigest()


def french(tools: str = "hive_scale", digest: str = DIGEST) -> dict[str, bytes]:
    fields = f"allowed-tools: {tools}\ntranslation-source-sha256: {digest}\ntriggers: [essaim]\nexamples: [Pèse-la]"
    return {"SKILL.fr.md": skill_text("Rucher", fields).replace("Keeps bees", "Soigne les abeilles").encode()}


@pytest.mark.parametrize("text", [TEXT, "\ufeff" + TEXT.replace("\n", "\r\n")])
def test_a_translation_adds_words_to_route_on(text: str) -> None:
    skill = parse_bundle(text, french())
    assert (skill.name, skill.triggers, skill.warnings) == ("apiary", ("swarm", "essaim"), ())
    assert skill.translated_cues == ("Rucher", "Soigne les abeilles.", "Pèse-la")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (french(tools="hive-scale send_mail"), "SKILL.fr.md, line 4: The tools differ"),
        (french(digest="0" * 64), "SKILL.fr.md, line 5: SKILL.md has changed"),
        ({"SKILL.pt-BR.md": b"\xff"}, "SKILL.pt-BR.md, line 1: This translation is not used"),
        ({"agents/openai.yaml": b"\xff"}, "agents/openai.yaml, line 1: The file has no effect"),
        ({"agents/openai.yaml": b"```yaml"}, "line 1: The file has no effect. This is not valid YAML"),
        ({"agents/openai.yaml": "policy:\n\xa0 a: b".encode()}, "line 2: No-break spaces"),
        ({"agents/openai.yaml": b"policy:\n  allow_implicit_invocation: rarely"}, "Write true or false"),
    ],
)
def test_a_faulty_companion_is_reported_and_grants_nothing(files: dict[str, bytes], expected: str) -> None:
    skill = parse_bundle(TEXT, files)
    (warning,) = skill.warnings
    assert expected in str(warning)
    assert skill.tools == ("hive-scale",)


@pytest.mark.parametrize("prompt", ["Weigh hive two", "Weigh this: hive two"])
def test_codex_settings_are_obeyed(prompt: str) -> None:
    settings = f"\ufeffinterface:\r\n  default_prompt: {prompt}\r\npolicy:\r\n  allow_implicit_invocation: false\r\n"
    skill = parse_bundle(TEXT, {"agents/openai.yaml": settings.encode()})
    assert (skill.examples, skill.model_invocable) == ((prompt,), False)


def test_codex_settings_cannot_lift_a_restriction() -> None:
    files = {"agents/openai.yaml": b"policy:\n  allow_implicit_invocation: true"}
    assert not parse_bundle(skill_text(fields="disable-model-invocation: true"), files).model_invocable


def test_other_files_are_not_read_and_scripts_are_listed() -> None:
    class Unreadable(UserDict):
        def __getitem__(self, path: str) -> bytes:
            raise AssertionError(path)

    skill = parse_bundle(TEXT, Unreadable(dict.fromkeys(["scripts/weigh", "SKILL.old.md", "notes/SKILL.fr.md"])))
    assert skill == parse(TEXT)
    assert skill.scripts == ("scripts/weigh",)


UNSAFE = [
    *([path] for path in ["/a", "../a", "a/../b", "a/.. /b", "a\\b", "C:a", "a:b", "a\nb", "a\u202eb", "\ud800"]),
    *([path] for path in ["", "a//b", "a/", "./a", "a" * 256, "a/" * 21 + "b", "SKILL.md", "skill.MD", "SKILL.md./a"]),
    *(["a", "A/b/c"], ["Ab", "aB"], ["é", "e\u0301"], ["a", "a."]),
]


@pytest.mark.parametrize("paths", UNSAFE, ids=ascii)
def test_unsafe_paths_are_refused(paths: list[str]) -> None:
    with pytest.raises(SkillFileError, match="Rename") as error:
        check_paths(dict.fromkeys(paths, 1))
    assert str(error.value).isprintable()


def test_ordinary_paths_and_the_limits_themselves_pass() -> None:
    check_paths({".env.example": 0, "a..b": 0, "资料/蜂 箱.md": 0, "sample/SKILL.md": MAX_BUNDLE_BYTES})
    check_paths({str(number): 1 for number in range(MAX_FILES)})


@pytest.mark.parametrize("sizes", [{"a": MAX_BUNDLE_BYTES, "b": 1}, {str(n): 0 for n in range(MAX_FILES + 1)}])
def test_a_bundle_past_the_limits_is_refused(sizes: dict[str, int]) -> None:
    with pytest.raises(SkillFileError, match="Remove some"):
        check_paths(sizes)
