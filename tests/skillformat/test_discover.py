from dataclasses import replace

import pytest

from skillhub.skillformat import (
    MAX_BUNDLE_BYTES,
    MAX_FILES,
    MAX_SKILL_BYTES,
    MAX_SKILLS,
    Entry,
    Failure,
    Found,
    SourceRefused,
    discover,
)
from tests.skillformat.sources import entries_of, items_in, skill_text, unreadable, zip_of

NAMELESS = "---\ndescription: Keeps bees.\n---\n"


def test_each_file_belongs_to_the_nearest_skill() -> None:
    items = items_in(
        {
            "SKILL.md": skill_text("yard"),
            "map.txt": "north",
            "hives/one/Skill.MD": skill_text("one"),
            "hives/one/notes/queen.md": skill_text("not-a-skill"),
            "hives/one-more.txt": "",
            "hives/one/.git/config": "",
            "hives/one/Thumbs.db": "",
        }
    )
    assert [(item.path, item.slug, list(item.files)) for item in items] == [
        ("SKILL.md", "yard", ["map.txt", "hives/one-more.txt"]),
        ("hives/one/Skill.MD", "one", ["notes/queen.md"]),
    ]


@pytest.mark.parametrize(
    ("files", "slug"),
    [
        ({"hives/SKILL.md": skill_text("Bee Yard")}, "bee-yard"),
        ({"hives/SKILL.md": NAMELESS}, "hives"),
        ({"hives/SKILL.md": skill_text("养蜂", "type: device")}, "hives"),
        ({"SKILL.md": skill_text("养蜂", "type: device")}, "养蜂"),
        ({"SKILL.md": skill_text("养蜂", "type: device"), "SKILL.en.md": skill_text()}, "parcel"),
        ({"SKILL.md": NAMELESS}, "parcel"),
        ({"honey.skill.md": "Spin the frames."}, "honey"),
        ({"README.md": "# Wax\nMelts it.", "._README.md": "x"}, "wax"),
        ({"download": "[Bees](b) first."}, "download"),
    ],
)
def test_the_slug_follows_the_dialect(files: dict[str, str], slug: str) -> None:
    assert [item.slug for item in items_in(files, "parcel.zip")] == [slug]


def test_loose_files_count_only_if_they_evidently_are_skills() -> None:
    items = items_in(
        {
            "README.zh-CN.md": skill_text(),
            "CHANGELOG.md": "# Log\n## Instructions\nAdd a line.",
            "docs/post.md": "---\ntitle: Spring\ndescription: News.\n---\nname: none",
            "docs/club.md": "# Club\n## Rules\nPay dues.",
            "agents/helper.md": skill_text(),
            "package.json": {"name": "bees", "description": "Bees.", "files": ["lib"]},
            "tsconfig.json": '{"a": 1, // comment\n}',
            "report.docx": zip_of({"SKILL.md": skill_text()}),
            "changelog-writer.md": skill_text("changelog-writer"),
            "wax.md": "# Wax\nMelts it.\n## Instructions\nGently.",
            "mead.md": "# Mead\n## Rules\nWait.\n## Tools\n- `timer`",
            "broken.md": "---\nname: broken\ndescription: Never closed.",
        }
    )
    assert [(item.path, type(item)) for item in items] == [
        ("changelog-writer.md", Found),
        ("wax.md", Found),
        ("mead.md", Found),
        ("broken.md", Failure),
    ]
    assert items[0].skill.portability == ()


@pytest.mark.parametrize("files", [{}, {"README.md": "# A\nb", "a.py": ""}, {"a.json": {"b": 1}}, {"a": zip_of({})}])
def test_a_source_without_skills_says_what_was_looked_for(files: dict) -> None:
    (failure,) = items_in(files)
    assert "folders with a SKILL.md" in failure.problem.message


def test_counting_reads_no_skill_and_iterating_reads_one_at_a_time() -> None:
    discovery = discover([*entries_of({"a/SKILL.md": skill_text()}), unreadable("b/SKILL.md"), unreadable("logo.png")])
    assert discovery.total == 2
    assert next(iter(discovery)).path == "a/SKILL.md"


def denied() -> bytes:
    raise PermissionError(13, "Permission denied")


MAIN = unreadable("a/SKILL.md")
(GOOD,) = entries_of({"a/SKILL.md": skill_text()})
BAD_SKILLS = {
    "too many files": ([MAIN, *(unreadable(f"a/{n}") for n in range(MAX_FILES + 1))], "1,001 files"),
    "too large": ([MAIN, unreadable("a/film", MAX_BUNDLE_BYTES + 1)], "50 MiB"),
    "larger than it said": ([GOOD, Entry("a/film", 1, lambda: bytes(MAX_BUNDLE_BYTES + 1))], "50 MiB"),
    "long SKILL.md": ([replace(MAIN, size=MAX_SKILL_BYTES + 1)], "1 MiB"),
    "colon": ([MAIN, unreadable("a/b:c")], "colon"),
    "twice": ([MAIN, unreadable("a/SKILL.md")], "more than once"),
    "link": ([replace(MAIN, is_link=True)], "never followed"),
    "no permission": ([Entry("a/SKILL.md", 1, denied)], "Permission denied"),
}


@pytest.mark.parametrize(("entries", "cause"), BAD_SKILLS.values(), ids=list(BAD_SKILLS))
def test_a_bad_skill_spares_the_rest(entries: list[Entry], cause: str) -> None:
    failure, found = items_in([*entries, *entries_of({"b/SKILL.md": skill_text()})])
    assert (failure.path, found.slug) == ("a/SKILL.md", "apiary")
    assert cause in failure.problem.message


def test_a_second_skill_file_in_a_folder_is_reported() -> None:
    (found,) = items_in({"a/skill.md": skill_text("other"), "a/SKILL.md": skill_text()})
    assert (found.slug, found.files) == ("apiary", {})
    assert '"skill.md"' in found.warnings[0].message


def test_a_source_past_the_limits_is_refused_unread() -> None:
    entries = [unreadable(f"{number}/SKILL.md") for number in range(MAX_SKILLS + 1)]
    assert discover(entries[1:]).total == MAX_SKILLS
    with pytest.raises(SourceRefused, match="20,000 skills"):
        discover(entries)
    with pytest.raises(SourceRefused, match="1 GiB"):
        discover([MAIN, unreadable("film", 1024**3)])
