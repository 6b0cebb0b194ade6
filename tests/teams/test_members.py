import itertools
from datetime import timedelta
from unittest.mock import patch

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from skillhub.accounts.models import User
from skillhub.audit.models import Event
from skillhub.library.models import Draft
from skillhub.teams import actions, blocks, invitations, limits
from skillhub.teams.access import role_in
from skillhub.teams.models import Team
from tests.support.library import publish
from tests.transfer.steps import words

ROLES = ["owner", "maintainer", "member"]


def add(actor, team, email, role="member"):
    return actor.api("post", f"teams/{team.pk}/members", {"email": email, "role": role})


def told(user):
    return list(user.notifications.values_list("text", flat=True))


def test_an_added_user_has_their_role_at_once_and_is_asked_to_accept(ada, team, join, sent):
    bo = join("bo")
    User.objects.filter(pk=bo.pk).update(name="Bo Private")
    reply = add(ada, team, bo.email, "maintainer")
    person = {"id": bo.pk, "email": bo.email, "address_confirmed": True, "name": ""}
    assert reply.json() == person | {"role": "maintainer", "accepted": False}
    assert told(bo) == ["ada@example.com added you to the team Acme as maintainer. You can accept or leave."]
    assert "ada@example.com added you" in words(bo.client.get("/teams"))
    assert "Private" not in ada.client.get(f"/teams/{team.pk}").text
    assert ada.api("get", f"teams/{team.pk}/members?q=private").json()["count"] == 0

    for _ in range(2):
        assert bo.api("post", f"teams/{team.pk}/members/accept").json()["accepted"]
    assert sent == [("bo", False), ("bo", True)]
    assert ada.api("get", f"teams/{team.pk}/members?q=private").json()["items"][0]["name"] == "Bo Private"
    assert list(Event.objects.filter(team_id=team.pk).order_by("pk").values_list("action", "what")) == [
        ("created", "Acme"),
        ("member_added", bo.email),
        ("joined", "Acme"),
    ]


@pytest.mark.parametrize(
    "typed", [" BO@Example.com\n", "Bo <bo@example.com>", '"Lee, Bo" <bo@example.com>', "mailto:bo@example.com"]
)
def test_an_address_is_taken_as_people_paste_it(ada, team, join, typed):
    join("bo")
    assert add(ada, team, typed).json().get("email") == "bo@example.com"


@pytest.mark.parametrize(
    ("email", "role", "status", "cause"),
    [
        ("nobody@example.com", "member", 422, "invitation link"),
        ("bo@example.com, cy@example.com", "member", 422, "one email address"),
        ("bo\0@example.com", "member", 422, "one email address"),
        ("", "member", 422, "one email address"),
        ("bo@example.com", "owner", 422, "made an owner later"),
        ("bo@example.com", "boss", 422, "member or a maintainer"),
        ("ada@example.com", "member", 409, "already in this team, as owner"),
    ],
)
def test_a_refused_addition_names_its_cause_and_keeps_what_was_typed(ada, team, join, email, role, status, cause):
    join("bo")
    reply = add(ada, team, email, role)
    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True)
    page = ada.client.post(f"/teams/{team.pk}", {"email": email, "role": role}).text
    assert ('role="alert"' in page, email in page, team.memberships.count()) == (True, True, 1)


@pytest.mark.parametrize(("own", "other"), list(itertools.product(ROLES, ROLES)))
def test_who_may_add_promote_and_remove_whom(team, enrol, join, own, other):
    actor, target, path = enrol("bo", own), enrol("cy", other), f"teams/{team.pk}/members"
    expected = 200 if own == "owner" or (own, other) == ("maintainer", "member") else 403
    if other != "owner":
        assert add(actor, team, join("di").email, other).status_code == expected
        assert actor.api("post", f"teams/{team.pk}/invitations", {"role": other}).status_code == expected
    for role in [*ROLES, other]:
        assert actor.api("put", f"{path}/{target.pk}", {"role": role}).status_code == (200 if own == "owner" else 403)
        assert role_in(team, target) == (role if own == "owner" else other)
    assert actor.api("delete", f"{path}/{target.pk}").status_code == (204 if expected == 200 else 403)
    assert role_in(team, target) == ("" if expected == 200 else other)


def test_a_maintainer_can_step_down_but_nobody_can_promote_themselves(team, enrol):
    bo = enrol("bo", "maintainer")
    path = f"teams/{team.pk}/members/{bo.pk}"
    assert [bo.api("put", path, {"role": role}).status_code for role in ("owner", "member", "maintainer")] == [
        403,
        200,
        403,
    ]


def test_the_last_active_owner_stays(ada, team, enrol):
    bo, waiting, path = enrol("bo", "owner"), enrol("cy", accepted=False), f"teams/{team.pk}/members"
    User.objects.filter(pk=bo.pk).update(is_active=False)
    assert ada.api("post", f"{path}/leave").status_code == 409
    assert ada.api("delete", f"{path}/{ada.pk}").status_code == 409
    assert ada.api("put", f"{path}/{ada.pk}", {"role": "member"}).status_code == 409
    assert "once they have accepted" in ada.api("put", f"{path}/{waiting.pk}", {"role": "owner"}).json()["detail"]
    assert "A team needs an owner" in ada.client.post(f"/teams/{team.pk}/leave", follow=True).text
    User.objects.filter(pk=bo.pk).update(is_active=True)
    assert ada.api("post", f"{path}/leave").status_code == 204


def test_a_removed_member_is_told_loses_the_team_and_can_be_added_back_with_undo(ada, team, enrol, sent):
    bo = enrol("bo", "maintainer")
    page = ada.client.post(f"/teams/{team.pk}/members/{bo.pk}/remove", follow=True)
    assert (sent[-1], told(bo)) == (("bo", "left"), ["ada@example.com removed you from the team Acme."])
    assert bo.client.get(f"/teams/{team.pk}").status_code == bo.api("get", f"teams/{team.pk}").status_code == 404
    (notice,) = page.context["messages"]
    ada.client.post(notice.extra_tags)
    assert team.memberships.filter(user=bo, role="maintainer", accepted=False).exists()


def test_the_second_id_of_an_address_must_be_of_the_same_team(ada, team, enrol, join):
    bo, eve = enrol("bo"), join("eve")
    own = actions.create_team("Other", actor=eve)
    link, _ = invitations.create(team, actor=ada)
    (block,) = blocks.block(team, "tool", "web_search", actor=ada)
    for part in (f"members/{bo.pk}", f"invitations/{link.pk}", f"blocks/{block.pk}"):
        for each in (own, team):
            assert eve.api("delete", f"teams/{each.pk}/{part}").status_code == 404
    assert eve.api("put", f"teams/{own.pk}/members/{bo.pk}", {"role": "owner"}).status_code == 404


@pytest.mark.parametrize("role", ["maintainer", "member"])
def test_only_an_owner_changes_or_deletes_a_team(team, enrol, role):
    bo = enrol("bo", role, is_admin=True)
    assert bo.api("put", f"teams/{team.pk}", {"review_required": False}).status_code == 403
    assert bo.api("delete", f"teams/{team.pk}?name=Acme").status_code == 403
    assert {bo.client.post(f"/teams/{team.pk}/{page}").status_code for page in ("settings", "delete")} == {403}


def test_a_setting_that_is_left_out_stays(ada, team):
    assert ada.api("put", f"teams/{team.pk}", {"name": " 设计  组 "}).json()["review_required"] is True
    changed = ada.api("put", f"teams/{team.pk}", {"review_required": False}).json()
    assert (changed["name"], changed["review_required"]) == ("设计 组", False)
    ada.client.post(f"/teams/{team.pk}/settings", {"name": "设计 组", "review_required": "on"})
    logged = Event.objects.filter(team_id=team.pk).order_by("pk").values_list("action", flat=True)
    assert list(logged) == ["created", "renamed", "review_off", "review_on"]


@pytest.mark.parametrize("name", ["", " \u200b ", "x" * 101, "Ac\0me", "Acme\u202e", "Acme\U000e0041"])
def test_a_name_must_be_short_and_visible(ada, name):
    assert (ada.api("post", "teams", {"name": name}).status_code, Team.objects.exists()) == (422, False)


def test_deleting_takes_the_teams_name_and_everyone_leaves(ada, team, enrol, sent):
    bo, waiting = enrol("bo"), enrol("cy", accepted=False)
    skill = ada.api("post", "skills", {"text": "# Tone\nBe brief."}).json()["id"]
    team.skill_set.create(slug="tone", name="Tone").versions.create(number=1, text="# Tone\nBe brief.")
    assert "type its name: Acme" in ada.client.post(f"/teams/{team.pk}/delete", {"delete-name": "Acne"}).text
    assert ada.api("delete", f"teams/{team.pk}").status_code == 422
    assert ada.client.post(f"/teams/{team.pk}/delete", {"delete-name": " acme "}).url == "/teams"
    assert (Team.objects.exists(), team.skill_set.exists(), ada.skill_set.get().pk) == (False, False, skill)
    assert sorted(name for name, what in sent if what == "left") == ["ada", "bo", "cy"]
    assert (told(bo), told(waiting)) == (["ada@example.com deleted the team Acme."], [])


def test_adding_and_removing_again_and_again_floods_nobody(ada, team, join):
    bo = join("bo")
    for _ in range(limits.MAX_ADDITIONS_OF_ONE_PERSON_A_DAY):
        assert add(ada, team, bo.email).status_code == 200
        ada.api("delete", f"teams/{team.pk}/members/{bo.pk}")
    assert told(bo) == []
    assert "20 times in a day" in add(ada, actions.create_team("New", actor=ada), bo.email).json()["detail"]
    Event.objects.update(at=timezone.now() - timedelta(hours=25))
    assert add(ada, team, bo.email).status_code == 200
    bo.api("post", f"teams/{team.pk}/members/accept")
    for role in ROLES * 3:
        ada.api("put", f"teams/{team.pk}/members/{bo.pk}", {"role": role})
    assert bo.notifications.get(read=False).text == "ada@example.com changed your role in Acme to member."


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("MAX_MEMBERS", "has 1 members"), ("MAX_ADDITIONS_A_DAY", "people in a day"), ("MAX_UNANSWERED", "yet to answer")],
)
def test_additions_have_limits(ada, team, join, monkeypatch, limit, cause):
    bo = join("bo")
    add(ada, actions.create_team("First", actor=ada), bo.email)
    monkeypatch.setattr(limits, limit, 1)
    assert cause in add(ada, team, bo.email).json()["detail"]


def test_teams_that_were_not_accepted_take_none_of_a_users_room(team, enrol, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEAMS", 1)
    bo = enrol("bo", accepted=False)
    assert [bo.api("post", "teams", {"name": "Mine"}).status_code for _ in range(2)] == [200, 422]
    assert "Leave one first" in bo.api("post", f"teams/{team.pk}/members/accept").json()["detail"]


def test_names_stay_text_and_no_page_costs_a_query_a_row(ada, team, join):
    pages = ["/teams", "/notifications", *(f"/teams/{team.pk}{tab}" for tab in ("", "/invitations", "/blocks"))]
    pages += [f"/api/v1{page}" for page in pages] + [f"/api/v1/teams/{team.pk}/members"]

    def grow(numbers):
        for number in numbers:
            user = User.objects.create(email=f"{number}@example.com", name="<b>Bo</b>")
            actions.join(team, user, "owner", accepted=True)
            invitations.create(team, actor=user)
            blocks.block(team, "tool", f"tool{number}", actor=user)
            actions.join(actions.create_team("<b>Team</b>", actor=user), ada, "member", accepted=False, added_by=user)
            ada.notifications.create(text="<b>News</b>", path="/teams")
        with CaptureQueriesContext(connection) as queries:
            assert not [page for page in pages if not page.startswith("/api") and "<b>" in ada.client.get(page).text]
            assert {ada.client.get(page).status_code for page in pages} == {200}
        return len([query for query in queries if query["sql"].startswith("SELECT")])

    assert grow([0]) == grow(range(1, 60))
    assert "51–61 of 61" in ada.client.get(f"/teams/{team.pk}?page=2").text


def test_a_large_team_goes_bit_by_bit_and_can_be_deleted_again_if_cut_short(ada, join, monkeypatch):
    monkeypatch.setattr(actions, "MEMBERS_AT_ONCE", 2)
    monkeypatch.setattr("skillhub.sharing.signals.SKILLS_AT_ONCE", 1)
    team = actions.create_team("Acme", actor=ada)
    skills = [publish(team, f"# Skill {number}\nBe brief.", ada) for number in range(4)]
    draft = Draft.objects.create(owner=ada, skill=skills[2], text="# Mine", changed=True)
    others = [join(name) for name in ("bo", "cy", "di")]
    for each in others:
        actions.join(team, each, "member", accepted=True)

    with patch("skillhub.sharing.signals.let_others_write", side_effect=OSError), pytest.raises(OSError):  # noqa: PT011
        actions.delete_team(team, "Acme", actor=ada)
    assert (team.memberships.get().user, team.skill_set.count()) == (ada, 3)

    actions.delete_team(team, "Acme", actor=ada)
    assert (Team.objects.exists(), Draft.objects.get(pk=draft.pk).text) == (False, "# Mine")
    assert [each.notifications.filter(text__contains="deleted the team").count() for each in others] == [1, 1, 1]
