import html
import re
from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.test import Client
from django.utils import timezone

from skillhub.accounts.models import User
from skillhub.audit.models import Event
from skillhub.chat import decisions, tasks
from skillhub.chat.models import Turn
from skillhub.people import actions
from skillhub.teams import actions as teams
from skillhub.teams import invitations, signals
from skillhub.teams.models import Team
from skillhub.transfer.models import Import
from tests.support.processes import PASSWORD


def post(admin, person, action, /, **fields):
    return admin.client.post(f"/admin/people/{person.pk}/{action}", fields, follow=True)


def link_in(page):
    return html.unescape(re.search(r'data-copy="(http[^"]+)"', page.text)[1])


def signs_in(email, password):
    return Client().post("/sign-in", {"username": email, "password": password}).status_code == 302


def set_password(link, password):
    (client := Client()).post(link, {"password": password, "again": password})
    return client


def logged():
    return list(Event.objects.filter(kind="admin").order_by("pk").values_list("action", "what"))


def test_a_new_person_sets_their_password_with_the_link(root, settings):
    settings.PUBLIC_ORIGIN = "https://hub.example.com"
    link = link_in(root.client.post("/admin/people/new", {"email": " Cy <Cy@Example.com> ", "name": "Cy"}))
    assert link.startswith("https://hub.example.com/")
    set_password(link, "a new long password")
    assert signs_in("cy@example.com", "a new long password")
    assert logged() == [("person_added", "cy@example.com")]


@pytest.mark.parametrize(
    ("email", "cause"),
    [("ROOT@example.com", "already a user"), ("cy", "one email address"), ("a@x.org, b@x.org", "one email address")],
)
def test_a_bad_address_is_named_and_nothing_typed_is_lost(root, email, cause):
    page = root.client.post("/admin/people/new", {"email": email, "name": "Cy"}).text
    assert (cause in page, 'value="Cy"' in page, User.objects.count()) == (True, True, 1)


def test_the_list_is_searched_and_paged_with_few_queries(root, django_assert_max_num_queries):
    User.objects.bulk_create(
        User(email=f"p{n:03}@example.com", name=f"<b>Name {n}", is_active=n > 1) for n in range(120)
    )

    def shown(**query):
        return [each.email[:4] for each in root.client.get("/admin/people", query).context["page"]]

    with django_assert_max_num_queries(8):
        assert "<b>" not in root.client.get("/admin/people").text
    assert (len(shown()), shown(page=3)[0], shown(page="x")[0]) == (50, "p100", "p000")
    assert shown(q=" NAME  119") == shown(q="Name 119 (P119@example.com)") == ["p119"]
    assert (shown(show="removed"), shown(show="administrators")) == (["p000", "p001"], ["root"])
    assert shown(q="%") == shown(q="\0") == []


def test_one_administrator_always_remains(root, ada):
    assert "needs an administrator" in post(root, root, "role").text
    assert "cannot remove yourself" in post(root, root, "remove").text
    post(root, ada, "role", admin=1)
    assert post(root, root, "role").request["PATH_INFO"] == "/"
    with pytest.raises(PermissionDenied):  # This object still says that Root is one, as a waiting request's would.
        actions.remove(ada, actor=root)
    assert logged() == [("administrator_made", ada.email), ("administrator_unmade", root.email)]


def test_nothing_that_removal_ended_comes_back_with_the_person(root, ada, call):
    actions.set_administrator(ada, True, actor=root)
    old_link, team = link_in(post(root, ada, "reset")), teams.create_team("Acme", actor=ada)
    _, invitation = invitations.create(team, actor=ada)
    jobs = [Import.objects.create(owner=ada, state=state) for state in ("reading", "ready", "importing")]
    post(root, ada, "remove")
    assert "Let them back in first" in post(root, ada, "reset").text
    new_link = link_in(post(root, ada, "restore"))

    call.refresh_from_db()
    assert (call.state, Turn.objects.get().state) == ("cancelled", "ended")
    assert (ada.client.get("/account").status_code, ada.api("get", "skills").status_code) == (302, 401)
    assert {Import.objects.get(pk=job.pk).state for job in jobs} == {"discarded"}
    assert (invitations.find(invitation), User.objects.get(pk=ada.pk).is_admin) == (None, False)
    set_password(old_link, "the old link's password")
    assert not signs_in(ada.email, PASSWORD)
    assert not signs_in(ada.email, "the old link's password")
    set_password(new_link, "the new link's password")
    assert signs_in(ada.email, "the new link's password")
    assert (ada.chat_set.count(), ada.skill_set.count(), ada.memberships.get().role) == (1, 1, "owner")
    assert logged()[1:] == [("person_removed", ada.email), ("person_let_back_in", ada.email)]


@pytest.mark.parametrize("turn_state", ["waiting", "ended"])
def test_an_approved_call_in_the_queue_never_runs(root, ada, call, turn_state):
    decisions.approve_call(call)
    Turn.objects.update(state=turn_state)
    actions.remove(ada, actor=root)
    call.refresh_from_db()
    assert call.state == "cancelled"
    actions.let_back_in(ada, actor=root)
    tasks.run_call(str(call.pk))
    call.refresh_from_db()
    assert (call.state, call.started_at) == ("cancelled", None)


@pytest.mark.parametrize(
    ("others", "owners"),
    [
        ([("member", True), ("maintainer", True), ("maintainer", True)], [1]),
        ([("member", True), ("member", True)], [0]),
        ([("maintainer", False), ("member", True)], [1]),
        ([("member", False)], [0]),
        ([("maintainer", True), ("owner", True)], [1]),
    ],
)
def test_a_team_is_never_left_without_an_owner(root, ada, join, others, owners):
    team, people, left = teams.create_team("Acme", actor=ada), [join(f"p{n}") for n in range(len(others))], []
    for age, (person, (role, accepted)) in enumerate(reversed(list(zip(people, others, strict=True)))):
        teams.join(team, person, role, accepted=accepted)
        person.memberships.update(created_at=timezone.now() - timedelta(days=age))

    def note(team, user, **_):
        left.append((team, user))

    signals.left.connect(note)
    actions.remove(ada, actor=root)
    assert [people.index(each.user) for each in team.memberships.filter(role="owner")] == owners
    assert left == [(team, ada)]


def test_only_a_removed_person_is_erased_and_only_when_their_address_is_typed(root, ada):
    teams.create_team("Alone", actor=ada)
    assert "Only a removed person" in post(root, ada, "erase", email=ada.email).text
    post(root, ada, "remove")
    assert "This is not" in post(root, ada, "erase", email="root@example.com").text
    assert (User.objects.count(), Team.objects.count()) == (2, 1)
    post(root, ada, "erase", email="ADA@example.com")
    assert (User.objects.count(), Team.objects.count()) == (1, 0)
    assert logged() == [("person_removed", "an erased person"), ("person_erased", "an erased person")]
    assert post(root, ada, "erase", email=ada.email).status_code == 404
