import hashlib

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import Q

from skillhub.library import actions, drafts
from skillhub.library.files import StoredFiles
from skillhub.library.models import Blob, Draft

WINDOWS = "\ufeff---\r\nname: bills\r\ndescription: Checks bills.\r\nlicense: MIT\r\n---\r\nAdd up.\r\n"
FILES = {"ref/terms.md": b"Net 30\r\n", "page.svg": b"<svg onload='x()'/>"}


@pytest.fixture
def skill(ada):
    return actions.create_skill(WINDOWS, files=FILES, actor=ada)


@pytest.fixture
def send(ada, skill):
    draft = drafts.open_skill(skill, ada)

    def send(action, writer="a", **values):
        reply = ada.client.post(f"/drafts/{draft.pk}/{action}", {"writer": writer, "seen": 0, **values})
        skill.refresh_from_db()
        return reply

    send.draft = draft
    return send


FORM = {"pane": "form", "name": "bills", "description": "Checks bills.", "instructions": "Add up."}
AS_A_BROWSER_SENDS_IT = WINDOWS[1:].replace("\r\n", "\n")


@pytest.mark.parametrize(
    "values",
    [FORM, {"pane": "source", "text": AS_A_BROWSER_SENDS_IT}, {"pane": "file:ref/terms.md", "text": "Net 30\n"}],
)
def test_looking_at_a_windows_file_and_saving_changes_nothing(send, skill, values):
    assert send("save", **values).status_code == 200
    assert (skill.version.number, Draft.objects.get().changed) == (1, False)


@pytest.mark.parametrize(
    "values",
    [FORM | {"instructions": "Add twice."}, {"pane": "source", "text": AS_A_BROWSER_SENDS_IT.replace("up", "twice")}],
)
def test_one_changed_word_changes_only_that_word(send, skill, values):
    send("save", **values)
    assert (skill.version.text, dict(StoredFiles(skill.version))) == (WINDOWS.replace("up", "twice"), FILES)


def test_a_second_tab_on_one_draft_never_writes_over_the_first(send):
    for writer, text in (("a", "From A"), ("a", "From A, more"), ("b", "From B"), ("b", "From B, more")):
        send("keep", writer, **FORM | {"description": text})
    assert sorted(draft.fields["description"] for draft in Draft.objects.all()) == ["From A, more", "From B, more"]


def test_an_idle_tab_does_not_undo_a_newer_save(send, skill, ada):
    actions.change_skill(skill, "# bills\nNewer.", actor=ada)
    assert b"Save mine as version 3" in send("save", **FORM).content
    assert skill.description == "Newer."


def test_a_refused_save_or_file_still_keeps_what_was_typed(send):
    assert send("save", **FORM | {"name": "🐝", "description": "One"}).status_code == 422
    assert Draft.objects.get().fields["description"] == "One"
    assert send("files/add", **FORM | {"description": "Two"}, path="../up.md").status_code == 422
    assert Draft.objects.get().fields["description"] == "Two"


@pytest.mark.parametrize("path", ["", "/etc/x", "a/../../b", "a\\b", "SKILL.md", "REF/terms.md", "ref", "a\0b"])
def test_an_unsafe_or_clashing_path_is_refused(send, path):
    assert send("files/add", path=path).status_code == 422
    assert send("files/move", pane="file:page.svg", path=path).status_code == 422
    assert set(Draft.objects.get().manifest) == set(FILES)


def test_versions_share_contents_and_a_restore_brings_a_removed_file_back(send, skill, ada):
    for text in ("N", "Ne", "Net 60"):
        send("keep", pane="file:ref/terms.md", text=text)
    send("files/upload", files=[SimpleUploadedFile("copy.svg", FILES["page.svg"])])
    send("files/remove", pane="file:page.svg")
    send("save")
    assert dict(StoredFiles(skill.version)) == {"ref/terms.md": b"Net 60", "copy.svg": FILES["page.svg"]}
    assert Blob.objects.filter(Q(skill=skill) | Q(skill=None)).count() == 3
    restored = actions.restore_version(skill.versions.get(number=1), actor=ada)
    assert (restored.version.number, dict(StoredFiles(restored.version))) == (3, FILES)


def test_a_bundled_file_is_only_ever_a_download(send, ada):
    reply = ada.client.get(f"/drafts/{send.draft.pk}/file?path=page.svg")
    names = ("Content-Type", "Content-Disposition", "X-Content-Type-Options")
    assert [reply[name] for name in names] == ["application/octet-stream", 'attachment; filename="page.svg"', "nosniff"]


def test_a_diff_shows_markup_and_hidden_characters_as_text(skill, ada):
    actions.change_skill(skill, WINDOWS + "<script>\u202e", actor=ada)
    page = ada.client.get(f"/skills/{skill.pk}/versions").text
    assert '&lt;script&gt;<mark class="invisible">U+202E</mark>' in page


def test_renaming_onto_another_skill_changes_nothing(skill, ada):
    actions.create_skill("# Other\nText.", actor=ada)
    with pytest.raises(ValidationError, match="already have"):
        actions.change_skill(skill, WINDOWS.replace("name: bills", "name: other"), actor=ada)
    assert skill.versions.count() == 1


KINDS = {
    "no tools": ("content", "", "Text only", ""),
    "tools that reach nothing": ("network", "ask_user get_time", "Text only", ""),
    "a content skill with tools": ("content", "http_fetch", "Public web", "only works on text"),
    "a device skill with a network tool": ("device", "http_fetch diary", "Private data", "lists http_fetch."),
    "a device skill with its own service": ("device", "diary", "Private data", ""),
    "a network skill with a private tool": ("network", "http_fetch diary", "Private data", "lists diary."),
    "a tool that is missing grants nothing": ("device", "gone", "Text only", "no tool named"),
}


@pytest.mark.parametrize(("claimed", "tools", "badge", "warning"), KINDS.values(), ids=list(KINDS))
def test_the_badge_comes_from_the_tools_and_a_false_type_is_flagged(ada, claimed, tools, badge, warning):
    ada.api("post", "tools", {"name": "diary", "url": "https://diary.example/"})
    text = f"---\nname: probe\ndescription: Probes.\ntype: {claimed}\nallowed-tools: {tools}\n---\nGo."
    warnings = ada.api("post", "skills", {"text": text}).json()["warnings"]
    assert [warning in each for each in warnings] == ([True] if warning else [])
    assert f">{badge}<" in ada.client.get("/skills?q=probe").text


def test_the_list_and_search_take_the_same_queries_at_any_size(
    ada, django_assert_num_queries, django_assert_max_num_queries
):
    def add(numbers):
        for number in numbers:
            actions.create_skill(f"---\nname: s{number}\nallowed-tools: gone\n---\nText.", actor=ada)

    add(range(2))
    with django_assert_max_num_queries(14) as few:
        ada.client.get("/skills?q=text")
    expected = len(few)
    add(range(2, 60))
    with django_assert_num_queries(expected):
        ada.client.get("/skills?q=text")


def test_a_tab_that_shares_the_draft_cannot_undo_the_other_tabs_save_unseen(send, skill):
    send("keep", **FORM | {"description": "Mine."}, base=1)
    send("save", **FORM | {"description": "Mine.", "instructions": "Newer."}, base=1)
    reply = send("save", writer="b", seen=1, **FORM | {"description": "Stale."}, base=1)
    assert (skill.version.number, b"Save mine as version 3" in reply.content) == (2, True)
    send("save", **FORM | {"instructions": "Newest."}, base=2)
    assert skill.version.number == 3


def test_each_removed_or_replaced_file_can_be_put_back(send):
    send("keep", pane="file:ref/terms.md", text="Typed\n")
    send("files/upload", folder="ref", files=SimpleUploadedFile("terms.md", b"Uploaded"))
    send("files/remove", pane="file:page.svg")
    for path in FILES:
        assert send("files/put-back", removed=path).status_code == 200
    assert dict(StoredFiles(Draft.objects.get())) == FILES | {"ref/terms.md": b"Typed\r\n"}


def test_a_second_skill_file_is_refused_because_an_export_would_split_there(send):
    assert b"a skill of its own" in send("files/add", path="sub/Skill.md").content


def test_an_old_draft_says_that_the_skill_has_moved_on(send, skill, ada):
    send("keep", **FORM | {"description": "Mine."})
    actions.change_skill(skill, WINDOWS + "More.", actor=ada)
    assert b"has moved on" in ada.client.get(f"/skills/{skill.pk}", follow=True).content


def test_a_new_translation_starts_as_a_copy_and_goes_stale_with_its_source(send, skill):
    def about_it():
        return [each.message for each in drafts.read(Draft.objects.get()).warnings if "SKILL.fr.md" in each.message]

    send("files/add", path="SKILL.fr.md")
    assert drafts.read(Draft.objects.get()).translations[0].description == skill.description
    assert about_it() == []
    send("keep", **FORM | {"instructions": "Add up twice."})
    (warning,) = about_it()
    assert hashlib.sha256(drafts.text_of(Draft.objects.get()).encode()).hexdigest() in warning
