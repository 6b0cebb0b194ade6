import pytest
from aiohttp import web
from django.db import connection
from django.template.loader import render_to_string

from skillhub.connectors.needs import NeedsConnection
from skillhub.teams import actions as teams
from skillhub.tools.base import ToolError
from skillhub.tools.shared.actions import freeze
from skillhub.tools.shared.models import SlotValue
from tests.shared_tools.steps import AUTHORS_KEY, audited, fill, keyed, publish
from tests.web.steps import call


def sent_by(user, tool, site):
    call(tool, user, {})
    return site.received[-1].headers["Authorization"]


def test_a_member_is_asked_for_their_own_key(ada, bo, team, site, signals, django_capture_on_commit_callbacks):
    tool = keyed(ada, team, site)
    with pytest.raises(NeedsConnection) as waiting:
        call(tool, bo, {})
    need = waiting.value.need
    assert (site.received, need) == ([], tool.need(bo))
    assert need.why == f"track needs your own secrets for {site.origin}: Authorization header."
    assert need.path in render_to_string("shared/tool.html", {"tool": tool, "user": bo})

    form = bo.client.get(bo.client.post(need.path, {"next": "/chats/1"})["HX-Redirect"]).text
    assert f"<code>Authorization: Bearer ‹Authorization›</code> with <code>GET {site.origin}/track</code>" in form
    assert 'name="next" value="/chats/1"' in form
    with django_capture_on_commit_callbacks(execute=True):
        assert fill(bo, tool, "bos-key", next="/chats/1")["HX-Redirect"] == "/chats/1"
    assert signals == [bo]
    assert [sent_by(user, tool, site) for user in (bo, ada)] == ["Bearer bos-key", f"Bearer {AUTHORS_KEY}"]
    assert "Ready for you" in render_to_string("shared/tool.html", {"tool": tool, "user": bo})


def test_a_value_is_encoded_for_its_place_and_hidden_in_the_result(ada, bo, team, site):
    tool = publish(ada, team, f"{site.origin}/hook/first/{{id}}?x=9f8a7b6c5d&pin=1", headers="X-Team: red")
    in_path, in_query = "../a b?{id}#:", "c&admin=1‹pin›"

    async def echo(request):
        return web.Response(status=400, text=f"{request.raw_path} {request.path} {[*request.query.values()]} blue team")

    site.replies[f"/hook/{in_path}/7"] = echo
    fill(bo, tool, "blue team", in_path, in_query, "4711")
    with pytest.raises(ToolError) as failure:
        call(tool, bo, {"id": "7"})
    target = "/hook/..%2Fa%20b%3F%7Bid%7D%23:/7?x=c%26admin%3D1%E2%80%B9pin%E2%80%BA&pin=4711"
    assert site.received[0].target == target
    hidden = "/hook/[hidden]/7?x=[hidden]&pin=[hidden] /hook/[hidden]/7 ['[hidden]', '[hidden]'] [hidden]"
    assert str(failure.value) == f"HTTP 400\n{hidden}"


def test_an_argument_cannot_stand_in_for_a_slot(ada, team, site):
    tool = publish(ada, team, site.origin, headers="?key=abc")
    with pytest.raises(ToolError, match="fixed by the tool"):
        call(tool, ada, {"KEY": "other"})


def test_a_value_follows_no_redirect_to_another_origin(ada, team, site, other_site):
    site.replies["/track"] = {"status": 302, "headers": {"Location": other_site.origin}}
    call(publish(ada, team, f"{site.origin}/track?key=PLANTED", headers="X-Key: PLANTED"), ada, {})
    assert "PLANTED" not in str([other_site.received[0].target, dict(other_site.received[0].headers)])


def test_a_value_is_bound_to_its_team_and_origin(ada, bo, team, site, other_site):
    fill(bo, tool := keyed(ada, team, site), "bos-key")
    assert sent_by(bo, keyed(ada, team, site, "cancel"), site) == "Bearer bos-key"
    ada.customtool_set.all().delete()
    assert keyed(ada, team, other_site).need(bo)
    assert freeze(tool, teams.create_team("Other", actor=bo), actor=bo).need(bo)


def test_an_authors_two_keys_for_one_service_stay_apart_until_they_enter_one(ada, team, site):
    tools = [publish(ada, team, site.origin, name, headers=f"Authorization: {name}") for name in ("live", "trial")]
    assert [sent_by(ada, tool, site) for tool in tools] == ["live", "trial"]
    assert ada.client.get("/connections").text.count("copied from your own tool") == 1
    fill(ada, tools[0], "new")
    assert [sent_by(ada, tool, site) for tool in tools] == ["new", "new"]


def test_a_bad_value_saves_nothing_and_an_empty_field_keeps_what_is_saved(ada, bo, team, site):
    tool = publish(ada, team, f"{site.origin}/?key=abc", headers="X-Key: abc")
    reply = fill(bo, tool, "PLANTED\nX-Other: b", "")
    assert "X-Key header: The value holds a line break" in reply.text
    assert "key in the query: The value is empty" in reply.text
    assert "PLANTED" not in reply.text
    assert "X-Key header" in fill(bo, tool, "", "sound").text
    assert not SlotValue.objects.filter(user=bo).exists()
    fill(bo, tool, "one", "two")
    assert fill(bo, tool, "", "three", next="//elsewhere.example")["HX-Redirect"] == f"/tools/shared/{tool.row.pk}"
    call(tool, bo, {})
    assert (site.received[0].headers["X-Key"], site.received[0].target) == ("one", "/?key=three")


def test_a_value_is_encrypted_never_shown_and_removable(ada, bo, team, site):
    fill(bo, tool := keyed(ada, team, site), "PLANTED-by-bo")
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM shared_slotvalue")
        assert "PLANTED" not in str(cursor.fetchall())
    for user in (ada, bo):
        for path in ("/connections", f"/tools/shared/{tool.row.pk}", f"/api/v1/teams/{team.pk}/slots"):
            page = user.client.get(path).text
            assert ("Authorization header" in page, "PLANTED" in page) == (True, False), path
    bo.client.post(f"/teams/{team.pk}/secrets/{tool.slots[0].id}/remove-mine")
    assert (bool(tool.need(bo)), tool.need(ada)) == (True, None)
    what = f"Authorization header for {site.origin}"
    assert audited("connection") == [("ada", "key_set", what), ("bo", "key_set", what), ("bo", "key_removed", what)]


def test_leaving_erases_a_members_values_for_that_team_alone(ada, bo, team, site):
    fill(bo, tool := keyed(ada, team, site), "bos-key")
    fill(bo, copy := freeze(tool, teams.create_team("Other", actor=bo), actor=bo), "bos-key")
    teams.leave(team, bo)
    assert audited("connection")[-1][:2] == ("bo", "key_erased")
    assert fill(bo, tool, "again").status_code == 404
    teams.join(team, bo, "member", accepted=True)
    assert (bool(tool.need(bo)), copy.need(bo), tool.need(ada)) == (True, None, None)
