"""Where a custom tool's arguments land, and how they are spelled."""

import base64
import json
from email import message_from_bytes
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given, settings
from hypothesis import strategies as st

from skillhub.tools import actions, address, request
from skillhub.tools.base import ToolError
from skillhub.tools.http import HttpTool
from tests.web.steps import call

LIST, MAP = ["blue", "a,b"], {"R": 100, "G": 2}


def tool(url, properties, method="GET", headers="", **schema):
    definition = actions.Definition("probe", url, "", method, {"properties": properties, **schema}, headers)
    return HttpTool(actions.unsaved_tool(definition, actor=None))


def built(url, rules, value, method="GET", secrets=""):
    return request.build(method, url, {"properties": {"c": rules}}, address.read_secrets(secrets), {"c": value})


# The style examples of the OpenAPI specification, with a comma inside one item.
STYLES = [
    ("path", "simple", False, LIST, "blue,a%2Cb"),
    ("path", "simple", False, MAP, "R,100,G,2"),
    ("path", "simple", True, MAP, "R=100,G=2"),
    ("path", "label", False, "blue", ".blue"),
    ("path", "label", False, LIST, ".blue,a%2Cb"),
    ("path", "label", True, LIST, ".blue.a%2Cb"),
    ("path", "label", True, MAP, ".R=100.G=2"),
    ("path", "matrix", False, LIST, ";c=blue,a%2Cb"),
    ("path", "matrix", True, LIST, ";c=blue;c=a%2Cb"),
    ("path", "matrix", False, MAP, ";c=R,100,G,2"),
    ("path", "matrix", True, MAP, ";R=100;G=2"),
    ("path", "", False, 7.0, "7"),
    ("query", "form", False, LIST, "?c=blue,a%2Cb"),
    ("query", "form", True, LIST, "?c=blue&c=a%2Cb"),
    ("query", "form", False, MAP, "?c=R,100,G,2"),
    ("query", "form", True, MAP, "?R=100&G=2"),
    ("query", "spaceDelimited", False, LIST, "?c=blue%20a%2Cb"),
    ("query", "pipeDelimited", False, LIST, "?c=blue%7Ca%2Cb"),
    ("query", "deepObject", True, {"R": [{"x": True}]}, "?c%5BR%5D%5B0%5D%5Bx%5D=true"),
    ("query", "json", False, [1, "a"], "?c=%5B1%2C%22a%22%5D"),
    ("query", "", False, False, "?c=false"),
    ("query", "", False, None, ""),
]


@pytest.mark.parametrize(("place", "style", "explode", "value", "expected"), STYLES)
def test_a_style(place, style, explode, value, expected):
    url = "https://a.example/" + ("{c}" if place == "path" else "")
    rules = {"x-in": place, "x-style": style, "x-explode": explode}
    assert built(url, rules, value).url == f"https://a.example/{expected}"


def test_each_argument_lands_in_its_place_and_the_model_sees_no_places(site):
    properties = {
        "id": {"type": "integer"},
        "dry": {"x-in": "query"},
        "trace": {"x-in": "header", "x-name": "X-Trace"},
        "id_2": {"x-name": "id"},
    }
    probe = tool(f"{site.origin}/p/{{id}}", properties, "PATCH", "X-Key: k\n?k=s3 &cret")
    call(probe, None, {"id": 7, "dry": True, "trace": "a b", "id_2": None, "more": [1]})
    got = site.received[0]
    assert (got.target, json.loads(got.body)) == ("/p/7?dry=true&k=s3%20%26cret", {"id": None, "more": [1]})
    assert [got.headers[name] for name in ("X-Trace", "X-Key", "Content-Type")] == ["a b", "k", "application/json"]
    assert "x-" not in json.dumps(probe.parameters)


def test_a_form_body(site):
    call(tool(site.origin, {"a": {"x-in": "form"}, "b": {}}, "POST"), None, {"a": "é&b=1+", "b": [1, 2]})
    assert site.received[0].headers["Content-Type"] == "application/x-www-form-urlencoded"
    assert parse_qsl(site.received[0].body.decode()) == [("a", "é&b=1+"), ("b", "1"), ("b", "2")]


def test_a_multipart_body(site):
    call(tool(site.origin, {}, "POST", **{"x-content-type": "multipart/form-data"}), None, {"a": "é\r\n--", "b": 2})
    got = site.received[0]
    parts = message_from_bytes(f"Content-Type: {got.headers['Content-Type']}\n\n".encode() + got.body).get_payload()
    fields = [(part.get_param("name", header="content-disposition"), part.get_payload(decode=True)) for part in parts]
    assert fields == [("a", "é\r\n--".encode()), ("b", b"2")]


@pytest.mark.parametrize(
    ("content_type", "arguments", "body"),
    [
        ("application/json-patch+json", {"all": [{"op": "x"}]}, b'[{"op":"x"}]'),
        ("application/json", {"all": "text"}, b'"text"'),
        ("text/plain", {"all": "text"}, b"text"),
        ("application/x-www-form-urlencoded", {"all": {"a": 1}}, b"a=1"),
        ("application/json", {}, b""),
    ],
)
def test_one_argument_as_the_whole_body(site, content_type, arguments, body):
    call(tool(site.origin, {"all": {"x-in": "body"}}, "PUT", **{"x-content-type": content_type}), None, arguments)
    assert (site.received[0].body, site.received[0].headers.get("Content-Type", b"")) == (body, body and content_type)


@pytest.mark.parametrize(("method", "body"), [("POST", b"{}"), ("DELETE", b""), ("GET", b"")])
def test_with_no_arguments(site, method, body):
    call(tool(site.origin, {}, method), None, {})
    assert site.received[0].body == body


@pytest.mark.parametrize("value", ["a\r\nX-Admin: 1", "a\nb", "a\0", "é", ["a", "b\r"]])
def test_a_value_cannot_add_a_header(value):
    with pytest.raises(ValueError, match="one line"):
        built("https://a.example/", {"x-in": "header", "x-style": "simple"}, value)


@pytest.mark.parametrize("name", ["key", "KEY", "key[]", "role", "Role[0]"])
def test_a_value_cannot_stand_in_for_a_secret_or_a_fixed_one(name):
    probe = tool("https://a.example/?role=guest", {"c": {"x-style": "form"}}, headers="?key=secret")
    for arguments in ({name: "x"}, {"c": {name: "x"}}):
        with pytest.raises(ToolError, match="fixed"):
            probe.checked_plan(None, arguments)


def test_a_renamed_parameter_cannot_be_given_under_its_other_name():
    with pytest.raises(ToolError, match="not a parameter"):
        tool("https://a.example/", {"top": {"x-name": "$top", "maximum": 9}}).checked_plan(None, {"$top": 99})


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.text("./\\?#&=@:%2e;{}c \né", max_size=8), st.sampled_from(["", "label", "matrix"]))
def test_any_text_stays_one_step_of_the_path(value, style):
    expected = {"": "", "label": ".", "matrix": ";c="}[style] + value
    if expected in ("", ".", ".."):
        with pytest.raises(ValueError, match="part of the path"):
            built("https://a.example/p/{c}/end?q=1", {"x-style": style}, value)
    else:
        parts = urlsplit(built("https://a.example/p/{c}/end?q=1", {"x-style": style}, value).url)
        assert (parts.netloc, parts.query, parts.fragment) == ("a.example", "q=1", "")
        assert [unquote(step) for step in parts.path.split("/")] == ["", "p", expected, "end"]


def test_no_secret_or_header_follows_a_redirect_to_another_origin(site, other_site):
    site.replies["/"] = {"status": 302, "headers": {"Location": other_site.origin}}
    call(tool(site.origin, {"X-A": {"x-in": "header"}}, headers="X-K: PLANTED\n?k=PLANTED"), None, {"X-A": "PLANTED"})
    assert ("PLANTED" in str(site.received), "PLANTED" in str(other_site.received[0])) == (True, False)


@pytest.mark.parametrize(
    ("secrets", "echo"),
    [
        ("?k=PLANTED/+a", "/?k=PLANTED%2F%2Ba"),
        ("X-Whatever: PLANTED", "Bad PLANTED"),
        ("Cookie: sid=PLANTED; theme=dark", "No session PLANTED"),
        ('X-Key: PLANTED"a/b', '{"key": "PLANTED\\"a\\/b"}'),
        (f"Authorization: Basic {base64.b64encode(b'ada:PLANTED').decode()}", "Wrong password PLANTED"),
    ],
)
def test_a_secret_that_the_service_echoes_is_hidden(site, secrets, echo):
    site.replies["/"] = {"text": f"{echo} application/json 2024-01-01"}
    result = call(
        tool(site.origin, {}, headers=f"{secrets}\nAccept: application/json\nApi-Version: 2024-01-01"), None, {}
    )
    assert ("PLANTED" in result, result.endswith(" application/json 2024-01-01")) == (False, True)


@pytest.mark.parametrize(
    ("method", "properties", "cause"),
    [
        ("GET", {"a": {"x-in": "json"}}, "GET request has none"),
        ("GET", {"a": {"x-in": "path"}}, "must hold {a}"),
        ("GET", {"id": {"x-in": "query"}}, "cannot go elsewhere"),
        ("GET", {"a": {"x-in": ["cookie"]}}, "must be one of"),
        ("GET", {"a": {"x-style": "matrix"}}, "cannot be used in the query"),
        ("GET", {"Host": {"x-in": "header"}}, "header named Host"),
        ("GET", {"a": {"x-in": "header", "x-name": "b: c"}}, "header named"),
        ("GET", {"x-key": {"x-in": "header"}}, "name of a secret"),
        ("POST", {"a": {"x-in": "json"}, "b": {"x-in": "form"}}, "not both"),
        ("POST", {"a": {"x-in": "body"}, "b": {}}, "whole body"),
    ],
)
def test_a_layout_that_cannot_work_is_refused_on_saving(method, properties, cause):
    with pytest.raises(ValidationError) as refusal:
        tool("https://a.example/{id}", properties, method, "X-Key: k")
    assert cause in refusal.value.messages[0]
