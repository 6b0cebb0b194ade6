import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from skillhub.tools import access, actions
from skillhub.tools.http import HttpTool
from skillhub.tools.models import ApiDocument
from tests.web.steps import call
from tests.web.test_openapi_reading import SHOP


def preview_of(user, **source):
    reply = user.client.post("/tools/openapi/upload", source)
    return reply.headers.get("HX-Redirect") or pytest.fail(reply.text)


def document(paths, **top):
    return json.dumps({"openapi": "3.0.0", "paths": paths} | top)


def take(user, preview, operations, server="https://a.example", **more):
    return user.client.post(f"{preview}/import", {"operations": list(operations), "server": server, **more})


def tools_of(user):
    return {row.name: HttpTool(row) for row in access.own_tools(user)}


def test_an_upload_a_paste_and_an_address_give_the_same_preview(user, site):
    site.replies["/api"] = {"text": SHOP}
    sources = [{"text": SHOP}, {"url": f"{site.origin}/api"}, {"file": SimpleUploadedFile("a.txt", SHOP.encode())}]
    pages = [user.client.get(preview_of(user, **source)) for source in sources]
    assert pages[0].context["possible"] == pages[1].context["possible"] == pages[2].context["possible"]
    assert (pages[0].text.count("Asks first"), "1 operation cannot be imported" in pages[0].text) == (3, True)


def test_a_source_that_cannot_be_read_names_its_cause(user, site, other_site, settings):
    settings.INTERNAL_HOSTS = [site.host]
    site.replies |= {"/gone": {"status": 404}, "/away": {"status": 302, "headers": {"Location": other_site.origin}}}
    for source, cause in [
        ({}, "Give one of the three"),
        ({"text": SHOP, "url": site.origin}, "only one"),
        ({"url": f"{site.origin}/gone"}, "HTTP 404"),
        ({"url": f"{site.origin}/away"}, "not a public address"),
        ({"url": "file:///a.json"}, "whole address"),
        ({"text": SHOP, "name_prefix": "a b"}, "letters, digits"),
    ]:
        assert cause in user.client.post("/tools/openapi/upload", source).text
    assert (ApiDocument.objects.count(), other_site.received) == (0, [])


def test_imported_tools_work_with_the_key_that_was_typed_once(user, site):
    take(user, preview_of(user, text=SHOP, name_prefix="tea_"), [0, 1, 4], f"{site.origin}/v1/", key1="PLANTED key")
    tools = tools_of(user)
    assert {name: tool.effects.risky for name, tool in tools.items()} == {
        "tea_create_order": True,
        "tea_list_orders": False,
        "tea_status": False,
    }
    call(tools["tea_list_orders"], user, {"country": "NO"})
    call(tools["tea_create_order"], user, {"grams": 50})
    call(tools["tea_status"], user, {})
    targets = ["/v1/orders?country=NO&api_key=PLANTED%20key", "/v1/orders?api_key=PLANTED%20key", "/v1/status"]
    assert [each.target for each in site.received] == targets
    pages = [user.client.get(path).text for path in ("/tools", tools["tea_list_orders"].edit_path)]
    stored = connection.cursor().execute("SELECT * FROM tools_customtool").fetchall()
    assert "PLANTED" not in str([pages, stored, [(tool.description, tool.parameters) for tool in tools.values()]])


@pytest.mark.parametrize(
    ("scheme", "key", "header", "value"),
    [
        ({"type": "http", "scheme": "Bearer"}, " Bearer abc ", "Authorization", "Bearer abc"),
        ({"type": "oauth2"}, "abc", "Authorization", "Bearer abc"),
        ({"type": "http", "scheme": "basic"}, "a:é", "Authorization", "Basic YTrDqQ=="),
        ({"type": "apiKey", "in": "header", "name": "X-K"}, "abc", "X-K", "abc"),
        ({"type": "apiKey", "in": "cookie", "name": "sid"}, "abc", "Cookie", "sid=abc"),
    ],
)
def test_a_scheme_becomes_its_header(user, site, scheme, key, header, value):
    text = document({"/x": {"get": {"security": [{}, {"s": []}]}}}, components={"securitySchemes": {"s": scheme}})
    take(user, preview_of(user, text=text), [0], site.origin, key0=key)
    call(tools_of(user)["get_x"], user, {})
    assert site.received[0].headers[header] == value


def test_a_document_cannot_send_the_keys_to_another_server(user, site, other_site):
    paths = {"/a": {"get": {}}, "/b": {"get": {}, "servers": [{"url": other_site.origin}]}}
    preview = preview_of(user, text=document(paths, components={"securitySchemes": {"s": {"type": "oauth2"}}}))
    assert other_site.origin in user.client.get(preview).text
    take(user, preview, [0, 1], site.origin, key0="PLANTED", headers="X-More: PLANTED")
    for tool in tools_of(user).values():
        call(tool, user, {})
    assert (str(site.received).count("PLANTED"), "PLANTED" in str(other_site.received[0])) == (2, False)


def test_a_secret_header_takes_the_place_of_a_parameter(user):
    text = document({"/x": {"get": {"parameters": [{"name": "X-Key", "in": "header", "required": True}]}}})
    take(user, preview_of(user, text=text), [0], headers="x-key: abc")
    assert (tools_of(user)["get_x"].parameters["properties"], tools_of(user)["get_x"].parameters["required"]) == (
        {},
        [],
    )


def test_a_name_that_is_taken_is_shown_and_never_replaced_or_hidden(user):
    actions.create_tool(actions.Definition("Get-Mine", "https://mine.example"), actor=user)
    names = ["getMine", "webSearch", "loadSkill", "same", "same", "same_2", "x" * 99, "x" * 99, "查询"]
    text = document({f"/{at}": {"get": {"operationId": name}} for at, name in enumerate(names)})
    preview = preview_of(user, text=text)
    assert user.client.get(preview).text.count("You already have a tool named") == 3
    take(user, preview, range(len(names)))
    expected = "Get-Mine get_mine_2 web_search_2 load_skill_2 same same_3 same_2 get_8"
    assert set(tools_of(user)) == {*expected.split(), "x" * 64, "x" * 62 + "_2"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"operations": []}, "Tick at least one"),
        ({"operations": [0, 5]}, "cannot be imported"),
        ({"server": "/v1"}, "whole address"),
        ({"server": "https://{region}.a.example"}, "Replace {region}"),
        ({"server": "https://me:pw@a.example"}, "Authorization header"),
        ({"key0": "a\nX-More: b"}, "one line"),
        ({"headers": "nonsense"}, "Line 1"),
    ],
)
def test_a_bad_choice_names_its_cause_imports_nothing_and_echoes_no_key(user, change, cause):
    page = take(user, preview_of(user, text=SHOP), **{"operations": [0], "key1": "PLANTED"} | change).text
    assert (cause in page, "PLANTED" in page, tools_of(user)) == (True, False, {})


def test_a_missing_key_is_told_and_an_import_can_be_undone(user):
    actions.create_tool(actions.Definition("mine", "https://mine.example"), actor=user)
    take(user, preview_of(user, text=SHOP), [0, 4])
    page = user.client.get("/tools").text
    assert "Imported 2 tools. 1 still needs a key." in page
    user.client.post(re.search(r"/tools/openapi/\d+/undo", page)[0])
    assert list(tools_of(user)) == ["mine"]


def test_saving_an_imported_tools_form_untouched_changes_nothing(user):
    take(user, preview_of(user, text=SHOP), range(5), key0="abc")
    for tool in tools_of(user).values():
        assert (
            user.client.post(tool.edit_path, user.client.get(tool.edit_path).context["form"].initial).status_code == 302
        )
    assert {tool.version for tool in tools_of(user).values()} == {1}


def test_a_documents_words_stay_text(user):
    words = '"><img src=x hx-get=/>'
    paths = {f"/{words}": {"get": {"summary": words, "description": words * 2, "tags": [words]}, "head": {}}}
    schemes = {"securitySchemes": {words: {"type": "oauth2", "description": words}}}
    text = document(paths, info={"title": words}, servers=[{"url": words}], components=schemes)
    pages = [user.client.get(path).text for path in (preview_of(user, text=text), "/tools/openapi")]
    assert [("&lt;img" in page, "<img src=x" in page) for page in pages] == [(True, False)] * 2
