"""Calls that the browser carries out: what the server takes from it, and when."""

from base64 import b64encode

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from skillhub.chat import actions as chats
from skillhub.chat import decisions, history
from skillhub.chat.models import Chat, ToolCall, Turn
from skillhub.chat.tasks import run_call
from skillhub.connectors.models import ChatModel
from skillhub.core.errors import Conflict
from skillhub.files.models import File
from skillhub.library import access as library
from skillhub.library.actions import create_skill, set_enabled
from skillhub.personal import permissions
from skillhub.personal.models import Kind
from skillhub.teams import actions as teams
from skillhub.teams import blocks
from skillhub.tools.base import MAX_RESULT
from tests.device.pictures import picture
from tests.skillformat.test_public_skills import DATA
from tests.support.planting import answer

PHONECLAW = DATA / "phoneclaw/clipboard"


def reply(user, call, **fields):
    return user.client.post(f"/calls/{call.pk}/upload", fields)


def ran(call):
    run_call(str(call.pk))
    return ToolCall.objects.get(pk=call.pk)


def test_nothing_runs_before_the_click_and_only_the_first_reply_counts(ada, propose):
    call = propose("clipboard-read")
    assert (ran(call).state, call.waits_for) == ("pending", "browser")
    assert ada.client.post(f"/calls/{call.pk}/approve").status_code == 422
    assert [reply(ada, call, text=text).status_code for text in ("One\r\n\0two", "Late")] == [200, 409]
    call, chat = ran(call), Chat.objects.get()
    assert (call.result, call.reply) == ("The clipboard holds:\nOne\n\ufffdtwo", {})
    assert (chat.private_origins, chat.holds_outside_text) == (["built-in:clipboard_read"], True)
    assert Turn.objects.get().state == "runnable"


@pytest.mark.parametrize(
    ("tool", "arguments", "fields", "result"),
    [
        ("clipboard-read", {}, {"text": " "}, "The clipboard holds no text."),
        ("clipboard-write", {"text": "Hi"}, {}, "The text is on the user's clipboard."),
        (
            "location-get",
            {},
            {"latitude": "38.713812", "longitude": "-9.139412", "accuracy": "12.5", "place": ""},
            "Latitude 38.71, longitude -9.14, to within about 1,000 m.",
        ),
        ("location-get", {"precise": True}, {"latitude": "0", "longitude": "1.234567"}, "longitude 1.23457."),
        ("location-get", {}, {"place": " Porto\n"}, "they are at: Porto"),
        ("notifications-show", {"title": "Tea"}, {"shown": "true"}, "showed the notification."),
        ("notifications-show", {"title": "Tea"}, {"shown": "false"}, "in the chat instead."),
    ],
)
def test_a_reply_becomes_the_result(ada, propose, tool, arguments, fields, result):
    call = propose(tool, **arguments)
    assert "<page-call" in ada.client.get(f"/calls/{call.pk}").text
    assert "<page-call" not in reply(ada, call, **fields).text
    assert "38.7138" not in str(ToolCall.objects.values().get())
    assert ran(call).result.endswith(result)
    chat = Chat.objects.get()
    assert bool(chat.private_origins) == (tool in ("clipboard-read", "location-get"))
    assert chat.holds_outside_text == (tool == "clipboard-read")


@pytest.mark.parametrize(
    ("tool", "fields", "cause"),
    [
        ("clipboard-read", {}, "text: Field required"),
        ("clipboard-read", {"text": "a" * 200_001}, "more than 200,000"),
        ("clipboard-read", {"text": "a", "more": "b"}, "more: Extra"),
        ("location-get", {"latitude": "91", "longitude": "0"}, "latitude"),
        ("location-get", {"latitude": "1", "longitude": "nan"}, "longitude"),
        ("location-get", {"latitude": "1", "place": " "}, "Name a place"),
        ("photos-pick", {"image": "not Base64"}, "image"),
        ("photos-pick", {"image": SimpleUploadedFile("a.png", b"Only text")}, "Choose a JPEG"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_reply_names_the_cause_and_leaves_the_card(ada, propose, tool, fields, cause):
    refusal = reply(ada, propose(tool), **fields)
    assert (refusal.status_code, cause in refusal.text) == (422, True), refusal.text
    assert (ToolCall.objects.get().awaits_browser, File.objects.exists()) == (True, False)


def test_a_long_clipboard_is_clipped_and_says_so(ada, propose):
    reply(ada, call := propose("clipboard-read"), text="a" * 200_000)
    result = ran(call).result
    assert (len(result) <= MAX_RESULT, "200,000 characters" in result) == (True, True)


def block(user):
    blocks.block(teams.create_team("Acme", actor=user), "tool", "photos_pick", actor=user)


@pytest.mark.parametrize(
    ("change", "state"),
    [
        (lambda user: permissions.revoke(user, Kind.PHOTOS), "pending"),
        (lambda user: set_enabled(library.by_command(user, "photos"), False, actor=user), "refused"),
        (lambda user: chats.configure(Chat.objects.get(), tools=False, model=None), "refused"),
        (lambda user: chats.stop(Chat.objects.get()), "cancelled"),
        (block, "refused"),
    ],
    ids=["revoked", "skill off", "tools off", "stopped", "blocked"],
)
def test_a_reply_is_dropped_once_the_call_is_no_longer_allowed(ada, propose, change, state):
    call = propose("photos-pick")
    change(ada)
    assert reply(ada, call, image=SimpleUploadedFile("a.png", picture())).status_code == 409
    call = ran(call)
    assert (call.state, call.awaits_browser, call.reply, File.objects.exists()) == (state, False, {}, False)


def test_the_photo_of_a_tab_that_loses_the_race_is_not_kept(ada, propose, monkeypatch):
    call, allowed = propose("photos-pick"), decisions._still_allowed
    monkeypatch.setattr(decisions, "_still_allowed", lambda call: (allowed(call), decisions.deny_call(call))[0])
    with pytest.raises(Conflict):
        decisions.take_reply(call, {"image": picture()})
    assert not File.objects.exists()


def test_an_api_client_sees_the_wait_and_can_answer_or_deny(ada, propose):
    first, second = propose("location-get"), propose("location-get")
    chat = ada.api("get", f"chats/{first.turn.chat_id}").json()
    assert (chat["status"], chat["calls"][0]["waits_for"]) == ("waiting", "browser")
    bodies = [{"approve": True}, *[{"approve": True, "reply": {"place": "Oslo"}}] * 2]
    assert [ada.api("post", f"calls/{first.pk}/decision", body).status_code for body in bodies] == [422, 200, 409]
    assert ran(first).result.endswith("Oslo")
    assert "chose not to" in ada.api("post", f"calls/{second.pk}/decision", {"approve": False}).json()["result"]


def test_a_photo_is_read_and_reaches_only_a_model_that_can_see(ada, propose, worker):
    model = ChatModel.objects.create(name="m")
    call = propose("photos-pick", subject="The receipt")
    sent = {"image": b64encode(picture()).decode(), "name": "till.png"}
    assert ada.api("post", f"calls/{call.pk}/decision", {"approve": True, "reply": sent}).status_code == 200
    assert "42.50" in ran(call).result
    assert "/thumbnail" in ada.client.get(f"/calls/{call.pk}").text
    for sees, count in ((True, 1), (False, 0)):
        ChatModel.objects.filter(pk=model.pk).update(sees_images=sees)
        message, step = history.build_prompt(Turn.objects.get(), None).messages
        assert (len(message.images), "Attachments/till.png" in step.results[0]) == (count, True)


def test_a_damaged_photo_fails_with_its_name(ada, propose, worker):
    reply(ada, call := propose("photos-pick"), image=SimpleUploadedFile("cut.png", picture()[:20]))
    assert ran(call).result.startswith("Error: cut.png cannot be read.")


@pytest.mark.skipif(not PHONECLAW.exists(), reason="PhoneClaw's skills are not here")
def test_phoneclaws_clipboard_skill_runs_unchanged(ada):
    files = {path.name: path.read_bytes() for path in PHONECLAW.glob("SKILL.*.md")}
    skill = create_skill((PHONECLAW / "SKILL.md").read_text(), actor=ada, files=files, enabled=True)
    permissions.grant(ada, Kind.CLIPBOARD)
    chats.send_message(chat := chats.create_chat(actor=ada), "把“你好”复制到剪贴板")
    call = answer(chat, '<tool_call>{"name": "clipboard-write", "arguments": {"text": "你好"}}</tool_call>').calls.get()
    reply(ada, call)
    assert (call.skill_version, call.arguments, ran(call).state) == (skill.version, {"text": "你好"}, "done")
