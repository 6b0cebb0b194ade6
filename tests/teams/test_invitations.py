import logging
import re
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.test import Client
from django.utils import timezone

from skillhub.accounts.models import User
from skillhub.core.logs import Lines
from skillhub.teams import invitations, limits, members
from skillhub.teams.access import role_in
from skillhub.teams.models import Invitation
from tests.transfer.steps import words


def link(maker, team, **options):
    return invitations.create(team, actor=maker, **options)[1]


def test_a_link_is_shown_once_and_stored_nowhere(ada, team, settings):
    settings.PUBLIC_ORIGIN, path = "https://hub.example", f"/teams/{team.pk}/invitations"
    page = ada.client.post(path, {"role": "maintainer", "days": 1, "single_use": "many"}).text
    token = re.search(r"https://hub\.example/invitations/(\w+)", page)[1]
    found = invitations.find(token)
    assert (found.team, found.role, found.single_use) == (team, "maintainer", False)
    assert timedelta(hours=23) < found.expires_at - timezone.now() < timedelta(hours=24)
    assert token not in ada.client.get(path).text + ada.api("get", path[1:]).text + str(dict(ada.client.session))
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            assert token not in str(cursor.execute(f'SELECT * FROM "{table}"').fetchall()), table


def test_opening_a_link_joins_only_after_a_click(ada, team, join, sent):
    bo, path = join("bo"), f"/invitations/{link(ada, team, role='maintainer')}"
    page = bo.client.get(path)
    assert ("invites you as a maintainer" in page.text, role_in(team, bo)) == (True, "")
    assert (page["Referrer-Policy"], page["Cache-Control"]) == ("strict-origin", "no-store")
    assert bo.client.post(path).url == f"/teams/{team.pk}"
    assert (role_in(team, bo), sent) == ("maintainer", [("bo", True)])
    assert join("cy").client.post(path).status_code == 404


def test_a_link_for_many_works_until_it_is_revoked(ada, team, join):
    made = ada.api("post", f"teams/{team.pk}/invitations", {"single_use": False}).json()
    for name in ("bo", "cy"):
        assert join(name).api("post", "invitations/redeem", {"token": made["url"]}).json()["role"] == "member"
    assert ada.api("get", f"teams/{team.pk}/invitations").json()["items"][0]["uses"] == 2
    assert ada.api("delete", f"teams/{team.pk}/invitations/{made['id']}").status_code == 204
    assert join("di").api("post", "invitations/redeem", {"token": made["url"]}).json() == {"detail": invitations.DEAD}


def test_a_link_for_one_address_admits_no_other_and_does_not_show_it(ada, team, join):
    token, eve = link(ada, team, email="Bo@Example.com", single_use=False), join("eve")
    page = eve.client.post(f"/invitations/{token}").text
    assert ("for another address" in page, "bo@" in page, role_in(team, eve)) == (True, False, "")
    assert (invitations.redeem(token, join("bo")), invitations.find(token)) == (team, None)


def test_someone_in_the_team_keeps_their_role_and_leaves_the_link_unused(ada, team, enrol):
    token, bo = link(ada, team, role="maintainer"), enrol("bo", accepted=False)
    invitations.redeem(token, bo)
    assert (team.memberships.get(user=bo).accepted, role_in(team, bo)) == (True, "member")
    assert "already in Acme" in bo.client.get(f"/invitations/{token}").text


def test_someone_who_was_removed_cannot_come_back_by_an_older_link(ada, team, join):
    token, bo = link(ada, team, single_use=False), join("bo")
    invitations.redeem(token, bo)
    members.remove(team, bo.pk, actor=bo)
    invitations.redeem(token, bo)
    members.remove(team, bo.pk, actor=ada)
    with pytest.raises(ValidationError, match="were removed"):
        invitations.redeem(token, bo)
    assert invitations.redeem(link(ada, team), bo) == team


ENDINGS = {
    "it expires": lambda team, ada, bo: Invitation.objects.update(expires_at=timezone.now()),
    "its maker leaves": lambda team, ada, bo: members.remove(team, bo.pk, actor=bo),
    "its maker is deactivated": lambda team, ada, bo: User.objects.filter(pk=bo.pk).update(is_active=False),
    "its maker loses the right": lambda team, ada, bo: bo.memberships.update(role="maintainer"),
    "its maker loses the right and gets it back": lambda team, ada, bo: [
        members.change_role(team, bo.pk, role, actor=ada) for role in ("maintainer", "owner")
    ],
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_link_dies_when(ada, team, enrol, join, ending):
    bo = enrol("bo", "owner")
    token = link(bo, team, role="maintainer")
    ENDINGS[ending](team, ada, bo)
    page = Client().get(f"/invitations/{token}")
    assert (page.status_code, "Acme" in page.text, invitations.of_team(team, ada).exists()) == (404, False, False)
    with pytest.raises(ValidationError, match="expired"):
        invitations.redeem(token, join("cy"))


def test_only_an_administrators_link_creates_accounts_until_they_allow_more(ada, team, enrol):
    root = enrol("root", "maintainer", is_admin=True)
    tokens, page = [link(ada, team), link(root, team)], f"/teams/{team.pk}/invitations"

    def admitting():
        offered = [f'href="/sign-up?invitation={each}"' in Client().get(f"/invitations/{each}").text for each in tokens]
        assert offered == [invitations.find(each).admits_newcomers for each in tokens]
        assert ("do not create accounts" in words(ada.client.get(page))) != offered[0]
        return offered

    assert admitting() == [False, True]
    assert f"/sign-in?next=/invitations/{tokens[0]}" in Client().get(f"/invitations/{tokens[0]}").text
    assert ada.api("put", "invitations/newcomers", {"allowed": True}).status_code == 403
    root.client.post("/teams/newcomers", {"allowed": "on"})
    assert admitting() == [True, True]
    root.api("put", "invitations/newcomers", {"allowed": False})
    User.objects.update(is_admin=False)
    assert admitting() == [False, False]


def test_a_member_neither_sees_nor_revokes_links(ada, team, enrol):
    bo, (made, _) = enrol("bo"), invitations.create(team, actor=ada)
    path = f"teams/{team.pk}/invitations"
    replies = [bo.client.get(f"/{path}"), bo.api("get", path), bo.client.post(f"/{path}/{made.pk}/revoke")]
    assert {reply.status_code for reply in replies} == {403}


@pytest.mark.parametrize("body", [{"days": 0}, {"days": 31}, {"days": 10**30}, {"email": "bo"}, {"role": "owner"}])
def test_a_link_that_cannot_be_made(ada, team, body):
    assert ada.api("post", f"teams/{team.pk}/invitations", body).status_code == 422


def test_links_and_the_members_that_they_bring_have_limits(ada, team, join, monkeypatch):
    monkeypatch.setattr(limits, "MAX_INVITATIONS", 1)
    monkeypatch.setattr(limits, "MAX_MEMBERS", 1)
    token = link(ada, team)
    with pytest.raises(ValidationError, match="Revoke one"):
        link(ada, team)
    assert "which is the limit" in join("bo").client.post(f"/invitations/{token}").text
    assert invitations.find(token)


def test_a_request_that_fails_does_not_log_the_link(ada, team, caplog, monkeypatch):
    token = link(ada, team)
    caplog.handler.setFormatter(Lines(as_json=True))
    with caplog.at_level(logging.WARNING):
        assert Client(enforce_csrf_checks=True).post(f"/invitations/{token}").status_code == 403
        monkeypatch.setattr(invitations, "usable", lambda: 1 / 0)
        assert Client(raise_request_exception=False).get(f"/invitations/{token}").status_code == 500
    assert (len(caplog.records), token in caplog.text) == (2, False)


def test_the_purge_takes_only_spent_links(ada, team, join):
    kept, used, _ = (link(ada, team) for _ in range(3))
    Invitation.objects.filter(pk=Invitation.objects.first().pk).update(expires_at=timezone.now())
    invitations.redeem(used, join("bo"))
    invitations.purge_old_invitations()
    assert Invitation.objects.get() == invitations.find(kept)
