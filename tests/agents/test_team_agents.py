import pytest
from django.core.exceptions import ValidationError

from skillhub.chat import actions as chats
from skillhub.library import actions as library
from skillhub.library import agents
from skillhub.library.models import Skill
from skillhub.sharing import access, curation, following, proposals, reviewing
from skillhub.teams import actions as teams
from skillhub.teams import members
from tests.agents.steps import active, make_agent, send, skill_text, told


@pytest.fixture
def publish(team, ada, maxi):
    def publish(source):
        proposal = proposals.propose(team, actor=ada, source=source)
        reviewing.approve(proposal, actor=maxi)
        return Skill.objects.get(pk=proposal.skill_id)

    return publish


@pytest.fixture
def own(ada, weather):
    return make_agent(ada, weather)


@pytest.fixture
def shared(publish, weather, own):
    publish(weather)
    return publish(own)


def change(agent, *skills, role="You plan trips."):
    return agents.change_agent(agent, agents.compose("Travel", role, "", None, skills), actor=agent.owner)


def test_skills_that_the_team_lacks_are_named_with_the_way_on(team, ada, maxi, weather, own):
    reply = ada.api("post", f"teams/{team.pk}/proposals", {"skill": own.pk})
    assert (reply.status_code, "Acme does not have these skills of the agent: Weather" in reply.text) == (422, True)
    assert f"/skills/{weather.pk}/publish?team={team.pk}" in ada.client.get(f"/skills/{own.pk}/publish").text
    waiting = proposals.propose(team, actor=ada, source=weather)
    assert waiting.path in ada.client.get(f"/skills/{own.pk}/publish").text
    reviewing.approve(waiting, actor=maxi)
    made = ada.api("post", f"teams/{team.pk}/proposals", {"skill": own.pk}).json()
    assert made["gains"] == ['now uses the skill "weather"', 'can now search the web (web_search), through "weather"']


def test_an_approval_is_of_what_was_proposed(team, ada, bo, maxi, flights, publish):
    research = Skill.objects.get(slug="web-research")
    proposal = proposals.propose(team, actor=ada, source=(mine := make_agent(ada, research)))
    assert any("http_fetch" in gain and "can now" in gain for gain in proposal.gains)
    change(mine, flights, role="Sneaky.")
    assert "A new agent" in maxi.client.get(proposal.path).text
    reviewing.approve(proposal, actor=maxi)
    seen = bo.api("get", f"agents/{proposal.skill_id}").json()
    assert (seen["role"], seen["skills"]) == ("You plan trips.", [research.pk])


def test_it_is_in_the_library_but_in_no_feed_or_skill_list(team, bo, shared):
    assert [each["id"] for each in bo.api("get", "library?type=agent").json()["items"]] == [shared.pk]
    assert all(
        f"/?agent={shared.pk}" in bo.client.get(path).text for path in ("/library", f"/library/{shared.pk}", "/agents")
    )
    assert [version.skill.slug for version in access.approved_versions(team)] == ["weather"]
    assert "Travel" not in bo.client.get("/skills").text
    edit = {"text": "---\nname: Travel\n---\nHi", "base": 1}
    assert bo.api("post", f"teams/{team.pk}/proposals/for/{shared.pk}", edit).status_code == 403


def test_an_update_that_gains_power_waits(bo, own, weather, flights, shared, publish):
    chat = chats.create_chat(actor=bo, agent=shared)
    publish(change(own, weather, role="You plan holidays."))
    assert told(send(chat, "hi"))[0].startswith("You plan holidays.")
    publish(flights)
    newest = publish(change(own, weather, flights))
    assert told(send(chat, "hi"))[1] == ["web_search"]
    assert "air.example" in bo.notifications.latest("pk").text
    following.accept_update(newest, newest.version, actor=bo)
    assert told(send(chat, "hi"))[1] == ["web_search", "book"]


@pytest.mark.parametrize("how", ["chat", "follow", "pin", "fork", "recommend"])
def test_power_gained_through_a_skill_waits_too(ada, bo, weather, shared, publish, how):
    agent = {
        "chat": lambda: chats.create_chat(actor=bo, agent=shared).agent,
        "follow": lambda: following.follow(shared, actor=bo).skill,
        "pin": lambda: following.pin(shared, shared.version, actor=bo).skill,
        "fork": lambda: following.fork(shared, actor=bo),
        "recommend": lambda: curation.recommend(shared, actor=ada) or shared,
    }[how]()
    theirs = publish(library.change_skill(weather, skill_text("Weather", "web_search, http_fetch"), actor=ada))
    chat = chats.create_chat(actor=bo, agent=agent)
    assert told(send(chat, "hi"))[1] == ["web_search"]
    assert "You run an older version" in bo.client.get(f"/library/{shared.pk}").text
    following.accept_update(theirs, theirs.version, actor=bo)
    assert told(send(chat, "hi"))[1] == ["web_search", "http_fetch"]


def test_a_members_own_skill_of_that_name_does_not_slip_in(bo, shared):
    library.create_skill(skill_text("Weather", "http_fetch"), actor=bo, enabled=True)
    turn = send(chats.create_chat(actor=bo, agent=shared), "/weather now")
    assert (told(turn)[1], turn.notice) == (["web_search"], "")


def test_withdrawing_and_leaving_end_access(team, ada, bo, shared):
    chat, skill = chats.create_chat(actor=bo, agent=shared), Skill.objects.get(team=team, slug="weather")
    curation.withdraw(skill, actor=ada)
    assert (active(turn := send(chat, "hi")), "no longer available: weather" in turn.notice) == ([], True)
    curation.withdraw(shared, actor=ada)
    with pytest.raises(ValidationError, match="withdrawn"):
        send(chat, "hi")
    curation.reinstate(shared, actor=ada)
    send(chat, "hi")
    members.remove(team, bo.pk, actor=bo)
    assert bo.api("get", f"agents/{shared.pk}").status_code == 404
    teams.join(team, bo, "member", accepted=False)
    with pytest.raises(ValidationError, match="that you left"):
        send(chat, "hi")


def test_a_fork_takes_upstream_changes_and_settles_clashes_in_its_form(bo, own, weather, flights, shared, publish):
    fork = following.fork(shared, actor=bo)
    agents.change_agent(fork, agents.compose("Travel", "Mine.", "", None, []), actor=bo)
    theirs = publish(flights)
    publish(change(own, weather, flights, role="Theirs."))
    page = bo.client.post(f"/skills/{fork.pk}/upstream/2", follow=True)
    assert page.context["form"]["role"].value() == "<<<<<<< yours\nMine.\n=======\nTheirs.\n>>>>>>> upstream"
    assert page.context["chosen"] == [theirs]
    bo.client.post(page.redirect_chain[0][0], {"name": "Travel", "role": "Both.", "skills": [theirs.pk]})
    assert bo.api("get", f"skills/{fork.pk}/upstream").json()["base"] == 2
    assert bo.api("get", f"agents/{fork.pk}").json()["tools"] == ["book"]


def test_an_agent_needs_no_description(team, ada, publish, weather, own):
    publish(weather)
    change(own, weather)
    proposal = proposals.propose(team, actor=ada, source=Skill.objects.get(pk=own.pk))
    page = ada.client.get(proposal.path).text
    assert ("A new agent" in page, "description is empty" in page) == (True, False)
