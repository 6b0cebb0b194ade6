import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from skillhub.library.models import Skill
from skillhub.teams import actions as teams
from skillhub.tools.shared.actions import freeze
from tests.shared_tools.steps import AUTHORS_KEY, audited, bind, fill, keyed, own_tool, set_team_secret
from tests.web.steps import call

SECRET = "PLANTED-for-the-team"


@pytest.fixture
def tool(ada, team, site):
    tool = keyed(ada, team, site)
    assert "HX-Redirect" in set_team_secret(ada, tool, SECRET)
    return tool


def test_it_serves_whoever_has_no_value_of_their_own_and_is_never_shown(ada, bo, tool, site):
    site.replies["/track"] = {"text": f"Signed in with {SECRET}"}
    assert call(tool, bo, {}) == "HTTP 200\nSigned in with [hidden]"
    assert "Using the team secret" in bo.client.get(f"/tools/shared/{tool.row.pk}").text
    call(tool, ada, {})
    fill(bo, tool, "bos-key")
    call(tool, bo, {})
    assert [each.headers["Authorization"].split()[1] for each in site.received] == [SECRET, AUTHORS_KEY, "bos-key"]


def test_setting_it_lets_every_members_waiting_call_go_on(ada, bo, tool, signals, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        set_team_secret(ada, tool, "another")
    assert set(signals) == {ada, bo}


def test_a_new_tool_at_that_origin_gets_it_only_while_approved(bo, team, tool, site):
    new = freeze(own_tool(bo, f"{site.origin}/echo", headers="Authorization: Bearer mine"), team, actor=bo)
    bo.client.post(f"/teams/{team.pk}/secrets/{new.slots[0].id}/remove-mine")
    bind(new, number=0)
    Skill.objects.create(owner=bo, slug="fork").versions.create(number=1, bindings={"track": new.ref})
    assert new.need(bo)
    skill = bind(new)
    assert new.need(bo) is None
    Skill.objects.filter(pk=skill.pk).update(withdrawn=True)
    assert (bool(new.need(bo)), tool.need(bo)) == (True, None)


def test_neither_an_own_tool_nor_the_test_button_can_ask_for_it(bo, tool, site):
    call(own_tool(bo, tool.address + "?x=‹Authorization›"), bo, {})
    form = {"name": "track", "method": "GET", "url": tool.address, "asking": "default"}
    seal = bo.client.post("/tools/new/test", form).context["trial"].seal
    bo.client.post("/tools/new/test", form | {"send": seal})
    assert [("Authorization" in each.headers, SECRET in each.target) for each in site.received] == [(False, False)] * 2


def test_it_stays_with_the_team_and_away_from_those_who_left(ada, bo, people, team, tool):
    teams.join(team, cy := people("cy"), "owner", accepted=True)
    teams.leave(team, bo)
    teams.leave(team, ada)
    ada.delete()
    assert (bool(tool.need(bo)), tool.need(cy)) == (True, None)
    assert cy.api("get", f"teams/{team.pk}/slots").json()["items"][0]["team_secret"]["set_by"] is None


def test_only_a_maintainer_changes_it(ada, bo, team, tool, site):
    removal = f"/teams/{team.pk}/secrets/{tool.slots[0].id}/remove"
    assert (set_team_secret(bo, tool, "mine").status_code, bo.client.post(removal).status_code) == (403, 403)
    assert "The value is empty" in set_team_secret(ada, tool, " ").text
    assert tool.need(bo) is None
    ada.client.post(removal)
    assert tool.need(bo)
    assert [each[:2] for each in audited("connection")[1:]] == [
        ("ada", "team_secret_set"),
        ("ada", "team_secret_removed"),
    ]


def test_the_page_says_who_set_it_and_lists_no_proposed_tool(ada, bo, team, tool, other_site):
    proposed = freeze(own_tool(ada, f"{other_site.origin}/?key=abc", "new"), team, actor=ada)
    bind(proposed, number=0)
    assert set_team_secret(ada, proposed, "early").status_code == 404
    for user, may_set in [(ada, True), (bo, False)]:
        page = user.client.get(f"/teams/{team.pk}/secrets").text
        assert "Set by ada@example.com" in page
        assert "Every member’s calls will then use it" in page
        assert ("Set for every member" in page, "PLANTED" in page) == (may_set, False)
    assert other_site.origin not in page


def test_the_page_takes_as_many_queries_for_many_tools(ada, team, tool, site):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert ada.client.get(f"/teams/{team.pk}/secrets").status_code == 200
        return len(captured)

    queries()  # The first page shows a notice.
    few = queries()
    for number in range(8):
        bind(freeze(own_tool(ada, f"{site.origin}/hook/a", f"hook{number}"), team, actor=ada))
    assert queries() == few


def test_the_api_sets_and_clears_both_kinds(ada, bo, team, tool, site):
    def listed():
        return bo.api("get", f"teams/{team.pk}/slots").json()["items"][0]

    slot, path = listed(), f"teams/{team.pk}/slots/{tool.slots[0].id}"
    assert slot.pop("team_secret")["set_by"] == "ada@example.com"
    assert slot == {
        "id": tool.slots[0].id,
        "origin": site.origin,
        "label": "Authorization header",
        "tools": [{"name": "track", "address": f"{site.origin}/track"}],
        "has_own": False,
    }
    steps = [
        (bo, "put", "team", "mine", 403),
        (bo, "delete", "team", "", 403),
        (bo, "put", "own", "a\nb", 422),
        (ada, "put", "team", "second", 204),
    ]
    for user, method, kind, value, status in steps:
        assert user.api(method, f"{path}/{kind}", {"value": value}).status_code == status
    call(tool, bo, {})
    bo.api("put", f"{path}/own", {"value": "third"})
    call(tool, bo, {})
    assert [each.headers["Authorization"] for each in site.received] == ["Bearer second", "Bearer third"]
    assert listed()["has_own"]
    assert (bo.api("delete", f"{path}/own").status_code, ada.api("delete", f"{path}/team").status_code) == (204, 204)
    assert (listed()["has_own"], listed()["team_secret"]) == (False, None)
