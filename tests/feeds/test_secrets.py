import re

import pytest
from django.core.exceptions import PermissionDenied
from django.test import Client

from skillhub.audit.models import Event
from skillhub.feeds import actions, allowance
from skillhub.feeds.models import Feed
from skillhub.teams import actions as teams
from tests.feeds.steps import HTTPS, INDEX, MARKETPLACE, Agent, skill
from tests.support.library import publish


def listed(user, team):
    return [each["name"] for each in user.api("get", f"teams/{team.pk}/feeds").json()["items"]]


def test_a_secret_is_shown_once_and_never_stored(ada, team):
    page = f"/teams/{team.pk}/feeds"
    made = ada.client.post(page, {"name": "Laptop"})
    [secret] = set(re.findall(r"skf_\w{48}", made.text))
    assert made["Cache-Control"] == "no-store"
    assert Client().get(INDEX, headers={"Authorization": f"bearer {secret}"}).status_code == 200
    later = [ada.client.get(page).text, ada.api("get", page[1:]).text, dict(ada.client.session)]
    assert secret[4:-4] not in str([*later, *Feed.objects.values(), *Event.objects.values()])


def test_a_secret_is_no_api_token_and_neither_a_token_nor_a_session_is_a_secret(ada, team, agent):
    assert agent.client.get("/api/v1/skills").status_code == 401
    assert agent.client.get(f"/teams/{team.pk}/feeds").status_code == 302
    for client in (ada.client, Client()):
        replies = [client.get(INDEX), client.get(MARKETPLACE), client.post("/feed/mcp")]
        assert [reply.status_code for reply in replies] == [401] * 3


def test_members_see_their_own_and_maintainers_all(ada, team, agent, member):
    bo, cy = member("bo"), member("cy", "maintainer")
    own = Agent(bo, team, "Bo's")
    assert (listed(bo, team), listed(cy, team)) == (["Bo's"], ["Bo's", "Laptop"])
    assert "Laptop</span>" not in bo.client.get(f"/teams/{team.pk}/feeds").text
    assert bo.api("delete", f"teams/{team.pk}/feeds/{agent.id}").status_code == 404
    assert bo.client.post(f"/teams/{team.pk}/feeds/{agent.id}/revoke").status_code == 404
    with pytest.raises(PermissionDenied):
        actions.revoke_feed(Feed.objects.get(pk=agent.id), actor=bo)

    assert cy.api("delete", f"teams/{team.pk}/feeds/{own.id}").status_code == 204
    assert (own.statuses(), agent.statuses()) == ({401}, {200})
    assert "revoked your feed" in bo.notifications.first().text
    events = Event.objects.filter(kind="feed", what="Bo's", team_id=team.pk).order_by("pk")
    assert list(events.values_list("user", "action")) == [(bo.pk, "created"), (cy.pk, "revoked")]


def test_owning_another_team_gives_no_hold_on_this_ones_secrets(team, agent, join):
    other = teams.create_team("Other", actor=(bo := join("bo")))
    assert bo.api("delete", f"teams/{other.pk}/feeds/{agent.id}").status_code == 404
    with pytest.raises(PermissionDenied):
        actions.create_feed(team, "Mine", actor=bo)


def leave_and_return(user, team, _):
    teams.leave(team, user)
    teams.join(team, user, "member", accepted=True)


def deactivate_and_restore(user, *_):
    for user.is_active in (False, True):
        user.save()


def revoke(user, team, agent):
    user.client.post(f"/teams/{team.pk}/feeds/{agent.id}/revoke")


@pytest.mark.parametrize("end", [revoke, leave_and_return, deactivate_and_restore])
def test_a_secret_and_its_addresses_die_for_good(ada, team, member, end, settings):
    settings.PUBLIC_ORIGIN = HTTPS
    publish(team, skill("tone"), ada)
    agent = Agent(bo := member("bo"), team)
    addresses = [agent.index()["tone"]["url"], agent.plugins()["tone"]["url"]]
    assert [Client().get(each).status_code for each in addresses] == [200, 200]
    end(bo, team, agent)
    assert agent.statuses() == {401}
    assert [Client().get(each).status_code for each in addresses] == [404, 404]


def test_the_last_use_is_shown(ada, team, agent):
    assert "never used" in ada.client.get(f"/teams/{team.pk}/feeds").text
    agent.index()
    assert "last used just now" in ada.client.get(f"/teams/{team.pk}/feeds").text


@pytest.mark.parametrize("name", ["", " \n", "x" * 101])
def test_a_name_is_needed(ada, team, name):
    assert "Give it a name" in ada.api("post", f"teams/{team.pk}/feeds", {"name": name}).json()["detail"]
    assert 'role="alert"' in ada.client.post(f"/teams/{team.pk}/feeds", {"name": name}).text
    assert not Feed.objects.exists()


def test_one_secret_too_many_is_refused_and_its_name_is_kept(ada, team):
    for number in range(actions.MAX_FEEDS):
        actions.create_feed(team, f"No. {number}", actor=ada)
    page = ada.client.post(f"/teams/{team.pk}/feeds", {"name": "<One more>"}).text
    assert "Revoke one first" in page
    assert 'value="&lt;One more&gt;"' in page


def test_one_persons_secrets_share_an_allowance_that_returns_each_minute(ada, team, agent, member, monkeypatch):
    monkeypatch.setattr(allowance, "BYTES_A_MINUTE", 3 * allowance.LISTING)
    monkeypatch.setattr("time.time", lambda: 1_900_000_000)
    publish(team, skill("tone"), ada)
    addresses = [agent.index()["tone"]["url"] for _ in range(3)]
    assert Agent(ada, team).statuses() == {429}
    assert Client().get(addresses[0])["Retry-After"] == "60"
    assert Agent(member("bo"), team).statuses() == {200}
    monkeypatch.setattr("time.time", lambda: 1_900_000_060)
    assert agent.statuses() == {200}


def test_deleting_the_team_ends_its_feeds(ada, team, agent):
    publish(team, skill("tone"), ada)
    address = agent.index()["tone"]["url"]
    teams.delete_team(team, "Acme", actor=ada)
    assert (agent.statuses(), Client().get(address).status_code) == ({401}, 404)
