"""Bad input names its cause and changes nothing."""

import re

import pytest

from skillhub.chat.models import Turn
from skillhub.connectors.models import ChatModel
from skillhub.teams import actions as teams
from skillhub.tools.models import CustomTool
from tests.apps.conftest import waiting_call
from tests.support.library import publish

TOOL = {"name": "probe", "url": "https://api.example/x"}
BAD_TOOLS = [
    ({"name": "two words"}, "letters, digits"),
    ({"name": "load-skill"}, "chat itself"),
    ({"method": "TRACE"}, "GET, POST"),
    ({"url": "api.example/x"}, "whole address"),
    ({"url": "file:///etc/passwd"}, "whole address"),
    ({"url": "https://api.example/\0"}, "whole address"),
    ({"url": "https://{region}.api.example/"}, "not in the host"),
    ({"url": "https://api.example{path}"}, "not in the host"),
    ({"url": "https://me:pw@api.example/"}, "Authorization header"),
    ({"url": "https://api.example/{a b}"}, "placeholder"),
    ({"parameters": {"properties": 3}}, "JSON Schema"),
    ({"parameters": "x"}, "parameters"),
    ({"headers": {"Host": "other.example"}}, "sets Host itself"),
    ({"headers": {"A": "b\r\nC: d"}}, "headers.A"),
]


@pytest.mark.parametrize(("change", "cause"), BAD_TOOLS)
def test_a_bad_tool(ada, change, cause):
    reply = ada.api("post", "tools", TOOL | change)
    assert (reply.status_code, CustomTool.objects.count()) == (422, 0)
    assert cause in reply.json()["detail"]


@pytest.mark.parametrize(("more", "risky"), [({}, False), ({"method": "delete"}, True), ({"risky": True}, True)])
def test_a_tool_is_risky_unless_it_is_a_get(ada, more, risky):
    ada.api("post", "tools", TOOL | more)
    assert CustomTool.objects.get().risky is risky


def test_names_that_differ_in_hyphens_or_case_are_one_name(ada):
    replies = [ada.api("post", "tools", TOOL | {"name": name}) for name in ("get-x", "Get_X")]
    assert [reply.status_code for reply in replies] == [200, 422]


@pytest.mark.parametrize(
    "body",
    ["{", "[" * 100_000, '{"text": "\\ud800"}', '{"text": NaN}', b"\xff", "[]", '{"text": 1}', '{"text": " "}'],
    ids=range(8),
)
@pytest.mark.parametrize("path", ["skills", "chats/{}/messages"])
def test_a_bad_body(ada, path, body):
    reply = ada.api("post", path.format(ada.api("post", "chats").json()["id"]), body)
    assert (reply.status_code in (400, 422), bool(reply.json()["detail"]), Turn.objects.count()) == (True, True, 0)


def test_a_windows_file_gives_the_clean_files_skill(ada):
    text = "\ufeff---\r\nname: Bills\r\ndescription: Checks bills: twice\r\n---\r\nAdd up.\r\n"
    assert len(ada.api("post", "skills", {"text": text}).json()["warnings"]) == 1
    assert ada.api("get", "skills?q=BILLS").json()["items"][0]["description"] == "Checks bills: twice"


def test_search_folds_case_in_any_script_and_pages(ada):
    for name in ("Überweisung", "蜂箱纪要", "旅行计划"):
        ada.api("post", "skills", {"text": f"# {name}\n誊抄{name}。"})
    assert [
        ada.api("get", f"skills?q={query}").json()["count"] for query in ("üBER", "蜂箱", "誊抄", "%25", "%00")
    ] == [1, 1, 3, 0, 0]
    page = ada.api("get", "skills?q=誊抄&limit=2&offset=2").json()
    assert (len(page["items"]), page["count"]) == (1, 3)


def test_own_skills_are_listed_first_and_built_in_ones_last(ada):
    for name in ("zebra", "yak"):
        ada.api("post", "skills", {"text": f"---\nname: {name}\ndescription: An animal.\n---\nFeed it."})
    publish(teams.create_team("Acme", actor=ada), "# Zoo\nVisit it.", ada)
    own, other, shared, *built_in = re.findall(r'class="hint mono">/([\w-]+)', ada.client.get("/skills").text)
    assert (own, other, shared) == ("yak", "zebra", "zoo")
    assert built_in == sorted(built_in) != []
    whole = ada.api("get", "skills").json()
    for offset, limit in ((0, 1), (0, 2), (1, 3), (2, 2), (5, 2), (999, 2)):
        page = ada.api("get", f"skills?offset={offset}&limit={limit}").json()
        assert (page["items"], page["count"]) == (whole["items"][offset : offset + limit], whole["count"])


def test_an_own_skill_takes_a_built_in_ones_name_for_that_user_alone(ada, join):
    ada.api("post", "skills", {"text": "# Web Research\nMine."})
    hers, his = ({each["name"] for each in user.api("get", "skills").json()["items"]} for user in (ada, join("bo")))
    assert (hers - his, his - hers) == ({"Web Research"}, {"web-research"})


def test_saving_a_tools_form_untouched_keeps_its_secrets_and_schema(ada):
    schema = {"type": "object", "properties": {"size": {"enum": ["S", "M"]}}}
    ada.api("post", "tools", TOOL | {"parameters": schema, "headers": {"X-Key": "k"}})
    address = f"/tools/{CustomTool.objects.get().pk}"
    shown = ada.client.get(address).context["form"].initial
    assert ada.client.post(address, shown).status_code == 302
    assert CustomTool.objects.values_list("url", "headers", "parameters").get() == (TOOL["url"], "X-Key: k", schema)
    assert b"never go to another server" in ada.client.post(address, shown | {"url": "https://other.example/"}).content


def test_a_tool_at_a_private_address_says_how_to_allow_it(ada, settings):
    ada.api("post", "tools", TOOL | {"url": "http://localhost:9000/x"})
    assert b"SKILLHUB_INTERNAL_HOSTS=localhost:9000" in ada.client.get("/tools").content
    settings.INTERNAL_HOSTS = ["localhost:9000"]
    assert b"SKILLHUB_INTERNAL_HOSTS" not in ada.client.get("/tools").content


def test_nobody_is_asked_to_approve_a_call_to_a_private_address(ada):
    call = waiting_call(ada, "http://localhost:9000/x")
    assert call.state == "refused"
    assert "SKILLHUB_INTERNAL_HOSTS=localhost:9000" in call.result


def test_a_models_key_is_kept_but_never_sent_to_another_server(join):
    admin, model = join("root", is_admin=True), ChatModel.objects.create(name="m", url="https://a.example/v1", key="k")
    assert (
        b"never sent" in admin.client.post(f"/models/{model.pk}", {"url": "https://b.example/v1", "name": "m"}).content
    )
    admin.client.post(f"/models/{model.pk}", {"url": "https://a.example/v2", "name": "m"})
    assert ChatModel.objects.values_list("url", "key").get() == ("https://a.example/v2", "k")


def test_saving_an_untouched_tool_does_not_void_its_waiting_call(ada, call):
    address = f"/tools/{CustomTool.objects.get().pk}"
    assert ada.client.post(address, ada.client.get(address).context["form"].initial).status_code == 302
    assert CustomTool.objects.get().version == call.tool_version


def test_a_chat_whose_model_was_removed_moves_only_when_told(ada):
    local, remote = (ChatModel.objects.create(name=name) for name in ("local", "remote"))
    chat = ada.api("post", "chats").json()["id"]
    ada.api("post", f"chats/{chat}/messages", {"text": "A secret"})
    ada.api("post", f"chats/{chat}/stop")
    local.delete()
    assert "local, was removed" in ada.api("post", f"chats/{chat}/messages", {"text": "More"}).json()["detail"]
    assert b"local (removed)" in ada.client.get(f"/chats/{chat}").content
    assert ada.api("post", f"chats/{chat}/messages", {"text": "More", "model": remote.pk}).status_code == 202
