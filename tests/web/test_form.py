"""A tool's form and its Test button."""

import json

import pytest

from skillhub.tools.models import CustomTool

ROWS = {
    "parameter_name": ["id", "tags", "X-Trace", "note"],
    "parameter_type": ["integer", "array", "string", "string"],
    "parameter_need": ["required", "optional", "optional", "optional"],
    "parameter_place": ["", "query", "header", "form"],
    "parameter_description": ["", "", "", ""],
}


@pytest.fixture
def form(site):
    return {"name": "probe", "method": "POST", "url": f"{site.origin}/p/{{id}}", "asking": "default", **ROWS}


def send(user, form, path="/tools/new/test", then=(), **arguments):
    """Presses Test, changes what `then` says, and presses Send."""
    seal = user.client.post(path, form).context["trial"].seal
    typed = {f"argument-{name}": text for name, text in arguments.items()}
    return user.client.post(path, form | dict(then) | typed | {"send": seal}).text


def test_test_warns_and_sends_nothing_by_itself(user, site, form):
    assert f"This really sends a POST request to {site.origin}" in user.client.post("/tools/new/test", form).text
    assert site.received == []


def test_an_unsaved_form_is_tried_with_typed_values(user, site, form):
    site.replies["/p/7"] = {"status": 201, "text": "<script>made</script>"}
    page = send(user, form, id="7", tags='["a", "b"]', note="007")
    assert (site.received[0].target, site.received[0].body) == ("/p/7?tags=a&tags=b", b"note=007")
    assert ("HTTP 201" in page, " ms" in page, "&lt;script&gt;made" in page) == (True, True, True)
    assert not CustomTool.objects.exists()


def test_a_form_that_changed_after_the_warning_is_not_sent(user, site, form):
    page = send(user, form, then={"method": "DELETE"}, id="7")
    assert ("really sends a DELETE" in page, ">\n7</textarea>" in page, site.received) == (True, True, [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({}, "required"), ({"id": "x"}, "Enter a number"), ({"id": "1.5"}, "integer"), ({"id": "1", "tags": "a"}, "JSON")],
)
def test_a_bad_value_names_its_cause_and_what_was_typed_stays(user, site, form, arguments, cause):
    page = send(user, form, note="keep me", **arguments)
    assert (cause in page, "keep me" in page, site.received) == (True, True, [])


def test_a_bad_form_names_its_cause_and_the_values_stay(user, form):
    page = send(user, form, then={"url": "nowhere"}, note="keep me")
    assert ("whole address" in page, "keep me" in page) == (True, True)


def test_saved_secrets_are_used_and_hidden_but_never_go_to_a_changed_origin(user, site, other_site, form):
    user.client.post("/tools/new", form | {"headers": "X-Key: PLANTED-a\n?k=PLANTED-b"})
    path = f"/tools/{CustomTool.objects.get().pk}/test"
    site.replies["/p/7"] = {"status": 401, "text": "PLANTED-a and PLANTED-b are wrong"}
    page = send(user, form | {"url": ""}, path, id="7")
    assert (site.received[0].headers["X-Key"], site.received[0].target) == ("PLANTED-a", "/p/7?k=PLANTED-b")
    assert ("HTTP 401" in page, "[hidden] and [hidden]" in page, "PLANTED" in page) == (True, True, False)
    page = send(user, form, path, then={"url": f"{other_site.origin}/{{id}}"}, id="7")
    assert ("never go to another server" in page, other_site.received) == (True, [])


def test_a_test_goes_through_the_address_guard(user, site, form, settings):
    settings.INTERNAL_HOSTS = []
    assert ("not a public address" in send(user, form, id="7"), site.received) == (True, [])


def test_places_come_back_as_rows(user, form):
    user.client.post("/tools/new", form)
    rows = user.client.get(f"/tools/{CustomTool.objects.get().pk}").context["form"].rows
    assert [row.place for row in rows] == ROWS["parameter_place"]


@pytest.mark.parametrize("properties", [{"a": {"type": "string", "description": "x\ny"}}, {"a b": {"type": "string"}}])
def test_a_schema_that_rows_would_spoil_comes_back_as_json(user, properties):
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    tool = user.api("post", "tools", {"name": "a", "url": "https://a.example", "parameters": schema}).json()
    assert json.loads(user.client.get(f"/tools/{tool['id']}").context["form"].initial["parameters"]) == schema
