"""Translate has no tools, whatever else the user has switched on."""

import pytest

from skillhub import skillformat
from skillhub.chat import actions as chats
from skillhub.chat.history import briefing
from skillhub.chat.models import EveryChatTool
from skillhub.library import access
from skillhub.library import actions as library
from skillhub.providers import Call
from tests.support.planting import answer, skill_text

HEAD = "---\nname: mine\ndescription: Rewrites text.\n{}\n---\nRewrite it.\n"


@pytest.fixture(autouse=True)
def _well_equipped(ada):
    library.create_skill(skill_text("reader", "Opens pages", "http_fetch"), actor=ada, enabled=True)
    library.set_enabled(access.by_command(ada, "translate"), True, actor=ada)
    EveryChatTool.objects.create(owner=ada, tool_ref="built-in:get_time")


def asked(user, text):
    chats.send_message(chat := chats.create_chat(actor=user), text)
    system, tools = briefing(chat, chat.turns.get())
    return chat, system, {tool.name for tool in tools}


@pytest.mark.parametrize("text", ["/translate Open the pages", "Translate into French: good morning", "翻译：早上好"])
def test_the_model_is_offered_nothing_and_each_call_is_refused(ada, text):
    chat, system, offered = asked(ada, text)
    assert (offered, system.count("ACTIVE SKILL"), "load_skill" in system) == (set(), 1, False)
    attempts = {
        "http_fetch": '{"url": "https://a.example"}',
        "get_time": "{}",
        "load_skill": '{"name": "reader"}',
        "search_skills": '{"query": "pages"}',
    }
    turn = answer(chat, "", *(Call(name, name, arguments) for name, arguments in attempts.items()))
    assert [call.state for call in turn.calls.all()] == ["refused"] * 4


def test_beside_another_skill_it_takes_nothing_away(ada):
    assert asked(ada, "/reader /translate this page")[2] >= {"http_fetch", "get_time"}


@pytest.mark.parametrize(
    ("keys", "is_sealed"),
    [("type: content\nallowed-tools: []", True), ("type: content", False), ("allowed-tools: []", False)],
)
def test_any_skill_can_make_the_same_promise_but_must_say_so(ada, keys, is_sealed):
    library.create_skill(HEAD.format(keys), actor=ada, enabled=True, files={"terms.md": b"a", "scripts/a.py": b"1"})
    _, system, offered = asked(ada, "/mine this")
    assert (not offered, "read_skill_file" not in system) == (is_sealed, is_sealed)


def test_a_strict_export_keeps_the_promise():
    files = skillformat.export_files(
        HEAD.format("type: content\nallowed-tools: []"), {}, slug="mine", strict=True
    ).files
    assert skillformat.parse(files["SKILL.md"].decode()).wants_no_tools
