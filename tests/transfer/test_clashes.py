import json

import pytest

from skillhub.library import actions
from skillhub.library.access import visible_skills
from skillhub.library.files import StoredFiles
from skillhub.teams.actions import create_team
from tests.support.library import publish
from tests.transfer.samples import skill
from tests.transfer.steps import library, paste, upload

OLD, NEW = skill("notes", "Old."), skill("notes", "New.")


@pytest.fixture
def notes(ada):
    return actions.create_skill(OLD, actor=ada, enabled=True, files={"terms.md": b"Terms"})


def current(user, slug="notes"):
    return visible_skills(user).get(slug=slug)


def test_another_skill_of_the_same_name_is_kept_beside_it_untouched_and_only_once(ada, notes):
    visit = paste(ada, NEW)
    assert "this one is /notes-2" in visit.read()
    visit.confirm()
    assert paste(ada, NEW).confirm().column("outcome") == ["unchanged"]
    assert library(ada) == {"notes": OLD, "notes-2": NEW}
    assert current(ada).enabled


def test_replacing_makes_a_version_and_switches_the_skill_off(ada, notes):
    upload(ada, {"notes/SKILL.md": NEW}).confirm("replace")
    replaced = current(ada)
    assert (replaced.pk, replaced.version.number, replaced.version.text) == (notes.pk, 2, NEW)
    assert (replaced.enabled, replaced.version.manifest, replaced.source) == (False, {}, "upload: notes/SKILL.md")


def test_a_lone_file_says_nothing_about_bundled_files(ada, notes):
    assert paste(ada, OLD).column("clash") == ["unchanged"]
    paste(ada, NEW).confirm("replace")
    assert dict(StoredFiles(current(ada).version)) == {"terms.md": b"Terms"}


def test_a_changed_bundled_file_is_a_change(ada, notes):
    assert upload(ada, {"notes/SKILL.md": OLD, "notes/terms.md": "Terms"}).column("clash") == ["unchanged"]
    assert upload(ada, {"notes/SKILL.md": OLD, "notes/terms.md": "Other"}).column("clash") == ["own"]


def test_the_same_source_updates_its_own_skill_under_whatever_slug(ada, notes):
    upload(ada, {"theirs/SKILL.md": NEW}).confirm()
    assert upload(ada, {"theirs/SKILL.md": NEW + "More."}).confirm().column("outcome") == ["updated"]
    assert library(ada) == {"notes": OLD, "notes-2": NEW + "More."}


def test_an_update_warns_of_edits_made_here(ada):
    upload(ada, {"notes/SKILL.md": OLD}).confirm()
    assert "You edited" not in upload(ada, {"notes/SKILL.md": NEW}).read()
    actions.change_skill(current(ada), OLD + "Mine.", actor=ada)
    assert "You edited" in upload(ada, {"notes/SKILL.md": NEW}).read()


@pytest.mark.parametrize(("path", "second"), [("SKILL.md", NEW), ("download.md", skill("other"))])
def test_a_file_name_alone_does_not_make_the_same_source(ada, path, second):
    upload(ada, {path: OLD}).confirm()
    assert upload(ada, {path: second}).confirm().column("outcome") == ["added"]


def test_namesakes_in_one_export_each_keep_to_their_own_skill(ada):
    def export(*bodies):
        return {"a.json": json.dumps({"custom": [{"name": "n", "instructions": body} for body in bodies]})}

    upload(ada, export("One.", "Two.")).confirm()
    assert upload(ada, export("One.", "Three.")).confirm().column("outcome") == ["unchanged", "updated"]
    assert [text.split()[-1] for text in library(ada).values()] == ["One.", "Three."]


@pytest.mark.parametrize(("choice", "slug"), [(None, "web-research"), ("add", "web-research-2")])
def test_a_built_in_name_is_taken_unless_both_are_kept(ada, choice, slug):
    visit = paste(ada, skill("web-research"))
    assert "A built-in skill, or one of your team" in visit.read()
    visit.confirm(*filter(None, [choice]))
    assert list(library(ada)) == [slug]


@pytest.mark.parametrize(
    ("choices", "expected"),
    [((), {"notes": OLD, "notes-2": NEW}), (("skip",), {"notes": NEW}), (("add", "replace"), {"notes": NEW})],
)
def test_clashes_inside_one_import(ada, choices, expected):
    visit = upload(ada, {"all/a/SKILL.md": OLD, "all/b/SKILL.md": NEW, "all/c/SKILL.md": NEW})
    assert visit.column("clash") == ["", "batch", "repeated"]
    visit.confirm(*choices)
    assert library(ada) == expected


def test_a_suffix_fits_in_the_longest_slug(ada):
    upload(ada, {f"all/{number}/SKILL.md": skill("n" * 64, number) for number in range(3)}).confirm()
    assert set(library(ada)) == {"n" * 64, "n" * 62 + "-2", "n" * 62 + "-3"}


def test_one_text_with_no_name_in_two_folders_is_two_skills(ada):
    upload(ada, {f"all/{name}/SKILL.md": "---\ndescription: Helps.\n---\nGo." for name in "ab"}).confirm()
    assert list(library(ada)) == ["a", "b"]


def test_two_previews_of_one_thing_import_it_once(ada):
    first, second = paste(ada, NEW), paste(ada, NEW)
    first.confirm().confirm()
    assert second.confirm().column("outcome") == ["unchanged"]
    assert list(library(ada)) == ["notes"]


def test_a_name_taken_after_the_preview_keeps_both(ada):
    visit = paste(ada, NEW)
    actions.create_skill(OLD, actor=ada)
    visit.confirm()
    assert library(ada) == {"notes": OLD, "notes-2": NEW}


def test_replacing_a_skill_that_was_deleted_meanwhile_adds_it(ada, notes):
    visit = paste(ada, NEW)
    actions.delete_skill(notes, actor=ada)
    assert visit.confirm("replace").column("outcome") == ["added"]


def test_another_users_skill_is_no_clash(notes, join):
    assert paste(join("bo"), OLD).column("clash") == [""]


@pytest.mark.parametrize(("choice", "slug"), [(None, "notes"), ("add", "notes-2")])
def test_the_name_of_a_teams_skill_is_treated_as_a_built_in_one(ada, choice, slug):
    shared = publish(create_team("Acme", actor=ada), OLD, ada)
    visit = paste(ada, NEW)
    assert "Use in its place" in visit.read()
    visit.confirm(*filter(None, [choice]))
    assert library(ada) == {slug: NEW}
    assert shared.versions.filter(number__gt=0).get().text == OLD
