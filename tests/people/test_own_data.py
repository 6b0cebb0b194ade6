"""Exporting and deleting all of one's data."""

import csv
import io
import json
import os
import tracemalloc
import zipfile

import pytest
from django.test import Client
from django.utils import timezone

from skillhub.accounts.models import Notification, User
from skillhub.audit.log import record
from skillhub.audit.models import Event
from skillhub.chat import actions as chats
from skillhub.files import workspace
from skillhub.library import actions as library
from skillhub.people import actions, erasure, mentions
from skillhub.people.export.everything import export
from skillhub.people.export.records import LISTINGS
from skillhub.people.models import Removal
from skillhub.people.tidy import purge_personal_data
from skillhub.sharing.models import Comment
from tests.support.marks import PRIVATE, PUBLISHED, SECRET
from tests.support.planting import answer, plant, skill_text
from tests.support.processes import PASSWORD

# For each reference to a user that no listing covers: the text that shows it in the export, or why it is left out.
IN_FOLDERS = {
    "audit.Event.user": "event",
    "chat.Chat.owner": "message",
    "events.StoredEvent.user": "appointment",
    "files.Content.owner": "attached",
    "files.File.owner": "file",
    "library.Draft.owner": "draft",
    "library.SkillVersion.author": "first",
}
LEFT_OUT = {
    "connectors.ConsentRequest.user": "The secrets of a visit to a consent page, which lasts minutes.",
    "health.Block.owner": "Samples from the user's own files. The export has the days that they add up to.",
    "health.Summary.owner": "A cache of those days.",
    "library.Shelf.user": "A stamp that says when a cache is stale.",
    "people.Removal.user": "A removed person cannot export.",
    "signin.Visit.user": "The secrets of a visit to a sign-in provider, which lasts minutes.",
    "teams.Invitation.barred": "It is about someone else's link.",
    "teams.Membership.added_by": "It is someone else's membership. The audit events say who was added.",
    "tools.ApiDocument.owner": "A fetched document, kept while its owner picks from it. It may hold a key.",
    "tools.KeptPage.owner": "A fetched page, kept for a short while. What the model read of it is in the chat.",
    "transfer.Import.owner": "An upload on its way to being skills, kept for a day.",
}


def references():
    relations = [each for each in User._meta.get_fields(include_hidden=True) if each.auto_created and not each.concrete]
    return {
        f"{each.related_model._meta.label}.{each.field.name}": each
        for each in relations
        if not each.related_model._meta.auto_created
    }


def unzipped(user):
    with zipfile.ZipFile(io.BytesIO(b"".join(export(user)))) as archive:
        assert len(set(archive.namelist())) == len(archive.namelist())
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.fixture
def planted(join):
    plant(user := join("planted"), join("bo"))
    return user


def test_every_reference_to_a_user_is_exported_or_left_out_on_purpose():
    listed = {f"{each.model}.{each.user}" for each in LISTINGS.values() if "__" not in each.user}
    assert set(references()) == listed | set(IN_FOLDERS) | set(LEFT_OUT)


def test_the_planted_user_has_a_row_of_every_kind(planted):
    """So that the tests of the export and of the database dump leave nothing out."""
    rows = {
        name: each.related_model.objects.filter(**{each.field.name: planted}) for name, each in references().items()
    }
    assert [name for name in rows if not rows[name].exists()] == ["people.Removal.user"]


def test_the_export_holds_everything_and_no_secret(planted):
    files = unzipped(planted)
    whole = "\n".join([*files, *files.values()])
    kinds = "name token notification tool host command server remote everywhere oldbundle bundle second binned sketch"
    kinds += " example answer argument result allowed rewritten path trashed account slot identity feed"
    kinds += " davname contact shortcut"
    assert [kind for kind in [*kinds.split(), *IN_FOLDERS.values()] if PRIVATE + kind not in whole] == []
    assert [
        kind for kind in ("team", "skill", "note", "comment", "slot", "mirror") if PUBLISHED + kind not in whole
    ] == []
    for secret in (SECRET, planted.password, *planted.tokens.values_list("digest", flat=True)):
        assert secret not in whole
    assert all(json.loads(text) for name, text in files.items() if name.endswith(".json"))
    assert files["skills/mine/ref/a.md"] == f"{PRIVATE}bundle"
    first, _ = json.loads(files["skill-history/mine/versions.json"])
    assert files[f"skill-history/mine/files/{first['manifest']['ref/a.md'][0]}"] == f"{PRIVATE}oldbundle"
    readable = next(text for name, text in files.items() if name.startswith("chats/") and name.endswith(".md"))
    assert f"{PRIVATE}result ```\n````" in readable
    cells = [row["what"] for row in csv.DictReader(io.StringIO(files["audit.csv"]))]
    assert f"'={PRIVATE}event" in cells


def test_the_export_holds_nothing_of_anyone_else(planted):
    files = unzipped(User.objects.get(email="bo@example.com"))
    del files["notifications.json"]  # These name the colleague who caused them.
    assert PRIVATE not in "".join([*files, *files.values()])


@pytest.mark.parametrize("title", ["../../etc/x", "..", "a\\b: c?*", "会" * 200, "‮txt.exe", "v1.2 notes.json"])
def test_a_chats_title_stays_one_harmless_name(ada, title):
    for _ in range(2):
        chats.rename(chats.create_chat(actor=ada), title)
    names = [name.removeprefix("chats/") for name in unzipped(ada) if name.startswith("chats/")]
    assert len(names) == 4
    assert not any(set(name) & set("/\\:?*\u202e") or len(name.encode()) > 255 for name in names)


def test_a_long_chat_and_half_a_surrogate_pair_come_out_whole(ada):
    chat = chats.create_chat(actor=ada)
    for number in range(45):
        chats.send_message(chat, f"Question {number}")
        answer(chat, f"Answer {number}")
    chat.turns.update(skills=[{"arguments": "\ud83d"}])
    turns = next(
        json.loads(text)["turns"] for name, text in unzipped(ada).items() if name.endswith(f"{chat.pk.hex}.json")
    )
    assert [turn["replies"][0]["text"] for turn in turns] == [f"Answer {number}" for number in range(45)]
    assert turns[0]["skills"] == [{"arguments": "\ud83d"}]


def test_versions_that_share_a_file_do_not_repeat_it(ada):
    skill = library.create_skill(skill_text("mine", "One"), actor=ada, files={"big.bin": os.urandom(100_000)})
    for number in range(10):
        library.change_skill(skill, skill_text("mine", f"Edit {number}"), actor=ada)
    assert 100_000 < sum(map(len, export(ada))) < 120_000


def test_the_export_is_never_held_in_memory_and_ends_with_a_removal(ada, root):
    workspace.save(ada, "big.bin", os.urandom(24 * 2**20))
    tracemalloc.start()
    size = sum(map(len, export(ada)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (size > 24 * 2**20, peak < 10 * 2**20) == (True, True)
    next(pieces := export(ada))
    actions.remove(ada, actor=root)
    assert list(pieces) == []


def test_deleting_needs_the_password_and_guesses_are_limited(ada):
    assert "The password is wrong" in ada.client.post("/account/delete", {"password": "guess"}).text
    assert "required" in ada.client.post("/account/delete", {"email": ada.email}).text
    for _ in range(9):
        ada.client.post("/account/delete", {"password": "guess"})
    assert "Too many" in ada.client.post("/account/delete", {"password": PASSWORD}).text
    assert User.objects.get(pk=ada.pk).is_active


def test_someone_with_no_password_types_their_address(ada, root):
    ada.set_unusable_password()
    ada.save()
    (client := Client()).force_login(ada)
    assert "This is not ada@" in client.post("/account/delete", {"email": "root@example.com"}).text
    assert "are deleted" in client.post("/account/delete", {"email": " Ada@Example.com "}, follow=True).text
    assert list(User.objects.all()) == [root]


def test_the_last_administrator_is_told_to_appoint_another(root, ada):
    assert "only administrator" in root.client.post("/account/delete", {"password": PASSWORD}).text
    actions.set_administrator(ada, True, actor=root)
    assert root.client.post("/account/delete", {"password": PASSWORD}).status_code == 302
    assert list(User.objects.all()) == [ada]


def test_what_was_shared_stays_and_its_pages_still_open(planted):
    actions.delete_account(planted)
    (client := Client()).force_login(User.objects.get())
    comment = Comment.objects.get(text=f"{PUBLISHED}comment")
    team = comment.proposal.skill.team
    assert (comment.author, team.mirrors.get().token) == (None, "")
    paths = [f"/library/{skill.pk}" for skill in team.skill_set.all()]
    paths += [f"/proposals/{comment.proposal_id}", f"/teams/{team.pk}", f"/teams/{team.pk}/audit", "/library"]
    for path in paths:
        page = client.get(path)
        assert (page.status_code, planted.email in page.text, ">None<" in page.text) == (200, False, False), path


def test_an_erasure_that_was_cut_short_cannot_be_undone_and_is_finished_later(planted, root, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(mentions, "forget", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            actions.delete_account(planted)
    assert "is being erased" in root.client.post(f"/admin/people/{planted.pk}/restore", follow=True).text
    Removal.objects.update(erasing_since=timezone.now() - erasure.STALLED_AFTER)
    purge_personal_data()
    assert not User.objects.filter(pk=planted.pk).exists()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("ada@example.com", "an erased person"),
        ("Old Name (ada@example.com) as member", "an erased person as member"),
        ("Ada (ada@example.com, unconfirmed)", "an erased person"),
        ("Tone: bo@example.com, ada@example.com.", "Tone: bo@example.com, an erased person."),
        ("nada@example.com", "nada@example.com"),
        ("o'ada@example.com", "o'ada@example.com"),
        ("ada@example.com.au", "ada@example.com.au"),
    ],
)
def test_only_this_persons_address_leaves_the_rows_of_others(ada, root, before, after):
    record(root, "team.tested", before)
    Notification.objects.create(user=root, text=before)
    actions.delete_account(ada)
    assert Event.objects.get(action="tested").what == after
    assert Notification.objects.exists() == (before == after)
