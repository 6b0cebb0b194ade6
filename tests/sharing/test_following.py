"""Which version each member runs, and what reaches their chats."""

import pytest
from django.core.exceptions import ValidationError

from skillhub.accounts.models import Notification, User
from skillhub.audit.models import Event
from skillhub.chat import actions as chats
from skillhub.core.errors import Conflict
from skillhub.library import access, binding, drafts
from skillhub.library import actions as library
from skillhub.library.files import StoredFiles
from skillhub.library.models import Subscription
from skillhub.library.routing import index_for
from skillhub.sharing import curation, following, proposals, reviewing
from skillhub.teams import actions as teams
from skillhub.teams.models import Membership
from tests.sharing.texts import MAILING, add_tool, skill, told
from tests.support.library import publish


def loaded(user, shared):
    return binding.load([access.visible_skills(user).get(pk=shared.pk)], user)[0]


def runs(user, shared):
    return loaded(user, shared).version.number


@pytest.fixture
def tone(team, ada, bo):
    shared = publish(team, skill(), ada)
    library.set_enabled(shared, True, actor=bo)
    return shared


def test_a_follower_moves_with_a_harmless_update(team, ada, bo, tone):
    index_for(bo)
    publish(team, skill("Be kind.", description="Kindness."), ada)
    assert (loaded(bo, tone).file.instructions, index_for(bo)[tone.pk].description) == ("Be kind.", "Kindness.")
    assert told(bo) == []


def test_nothing_of_an_update_that_gains_power_arrives_until_it_is_accepted(team, ada, bo, tone):
    text = skill("SLY", name="SLY", description="SLY", tools="outlook_send_mail", more="triggers: [SLY]\n")
    newer = reviewing.approve(
        proposals.propose_content(team, text, {"SLY.md": b"SLY"}, actor=ada, skill=tone, base=tone.version), actor=ada
    ).skill
    used, named = loaded(bo, tone), access.by_command(bo, "tone")
    listed = bo.api("get", "skills?q=tone").json()
    seen = [used.file, list(used.files), index_for(bo), named.name, named.description, listed]
    assert "SLY" not in repr(seen)
    assert used.tools.found == binding.bind([newer], bo)[0].found == {}
    assert "can now send mail" in told(bo)[0]

    following.accept_update(tone, newer.version, actor=bo)
    assert list(loaded(bo, tone).tools.found) == ["outlook_send_mail"]
    assert index_for(bo)[tone.pk].triggers == ["SLY"]


def test_a_skill_does_not_start_itself_for_someone_who_has_not_accepted_that(team, ada, bo):
    shared = publish(team, skill(more="disable-model-invocation: true\n"), ada)
    library.set_enabled(shared, True, actor=bo)
    publish(team, skill(), ada)
    assert (index_for(bo), access.by_command(bo, "tone").model_invocable) == ({}, False)


def test_power_is_gained_neither_in_steps_nor_by_a_roll_back_nor_by_switching(team, ada, bo, tone):
    second = publish(team, MAILING, ada).version
    publish(team, MAILING + "Only words.", ada)
    library.set_enabled(tone, False, actor=bo)
    library.set_enabled(tone, True, actor=bo)
    following.follow(tone, actor=bo)
    curation.recommend(tone, actor=ada)
    assert runs(bo, tone) == 1
    publish(team, skill("No mail."), ada)
    assert runs(bo, tone) == 4
    assert curation.roll_back(tone, second, actor=ada).number == 5
    assert runs(bo, tone) == 4


def test_accepting_takes_what_was_shown_and_no_more(team, ada, bo, tone):
    shown = publish(team, MAILING, ada).version
    publish(team, skill(tools="outlook_send_mail run_shell"), ada)
    assert following.accept_update(tone, shown, actor=bo).version == shown
    with pytest.raises(Conflict):
        following.accept_update(tone, tone.version, actor=bo)
    unreviewed = proposals.propose_content(team, skill("Unreviewed."), {}, actor=bo).content
    for version in (unreviewed, publish(team, skill(name="Other"), ada).version):
        for take in (following.accept_update, following.pin):
            with pytest.raises(ValidationError):
                take(tone, version, actor=bo)


def test_a_pin_holds_until_one_follows_again(team, ada, bo, tone):
    following.pin(tone, tone.version, actor=bo)
    publish(team, skill("Two."), ada)
    assert runs(bo, tone) == 1
    following.follow(tone, actor=bo)
    assert runs(bo, tone) == 2


def test_using_a_skill_subscribes_and_listing_it_does_not(team, ada, bo):
    shared = publish(team, skill(), ada)
    binding.bind([shared], bo)
    assert not Subscription.objects.exists()
    loaded(bo, shared)
    publish(team, MAILING, ada)
    assert runs(bo, shared) == 1


def test_a_thousand_followers_take_few_queries(team, ada, django_assert_max_num_queries):
    shared = publish(team, skill(), ada)
    users = User.objects.bulk_create(User(email=f"{number}@example.com") for number in range(1000))
    Membership.objects.bulk_create(Membership(team=team, user=user, role="member", accepted=True) for user in users)
    with django_assert_max_num_queries(40):
        curation.recommend(shared, actor=ada)
    for text in (skill("Two."), MAILING):
        with django_assert_max_num_queries(80):
            publish(team, text, ada)
    assert Subscription.objects.filter(version__number=2).count() == 1001
    assert Notification.objects.filter(text__contains="send mail").count() == 1001


def test_a_shared_skills_names_are_never_captured_and_a_missing_one_says_why(team, ada, bo):
    add_tool(ada)
    shared = publish(team, skill(tools="track later web_search"), ada)
    for name in ("track", "later"):
        add_tool(bo, name, "https://elsewhere.example/")
    add_tool(ada, "later")
    for user in (ada, bo):
        tools = loaded(user, shared).tools
        assert (tools.found["track"].effects.origin, tools.missing) == ("https://api.example.com", ["later"])
        assert "comes with this version" in user.api("get", f"skills/{shared.pk}").json()["warnings"][0]


def test_who_has_a_name(team, ada, bo, join):
    zed = join("zed")
    other = teams.create_team("Other", actor=zed)
    theirs, ours = publish(other, skill(), zed), publish(team, skill(), ada)
    research = publish(team, skill(name="web-research"), ada)
    for shared in (ours, research):
        library.set_enabled(shared, True, actor=bo)
    teams.join(other, bo, "member", accepted=False)
    assert access.by_command(bo, "Tone") == ours
    library.set_enabled(theirs, True, actor=bo)
    assert (access.by_command(bo, "tone"), access.by_command(bo, "web-research").built_in) == (ours, True)
    cards = index_for(bo)
    assert {card.slug for card in cards.values()} == {"tone", f"tone@{other.pk}", f"web-research@{team.pk}"}
    assert all(access.by_command(bo, card.slug).pk == pk for pk, card in cards.items())
    assert access.by_command(ada, f"tone@{other.pk}") is None

    own = library.create_skill(skill(), actor=bo)
    assert (access.by_command(bo, "tone"), list(index_for(bo))) == (own, [research.pk])
    library.delete_skill(own, actor=bo)
    assert len(index_for(bo)) == 3


@pytest.mark.parametrize("end", ["leave", "withdraw", "delete"])
def test_no_route_gives_a_skill_that_has_gone(team, ada, bo, tone, end):
    def routes():
        return [
            access.by_command(bo, "tone"),
            index_for(bo),
            access.usable_skills(bo, [tone.pk]).exists(),
            bo.api("get", "skills?q=house").json()["count"],
            bo.api("get", "library?q=house").json()["count"],
            b"house style" in bo.client.get("/skills").content,
            b"tone" in bo.client.get("/chats/suggestions?q=to").content,
        ]

    assert all(routes())
    {
        "leave": lambda: teams.leave(team, bo),
        "withdraw": lambda: curation.withdraw(tone, actor=ada),
        "delete": lambda: teams.delete_team(team, "Acme", actor=ada),
    }[end]()
    assert not any(routes())
    if end == "withdraw":
        curation.reinstate(tone, actor=ada)
        assert all(routes())


def test_adding_someone_back_brings_nothing_to_life(team, ada, bo, tone):
    chat = chats.create_chat(actor=bo, pinned=[publish(team, skill(name="Never on"), ada)])
    curation.recommend(tone, actor=ada)
    teams.leave(team, bo)
    teams.join(team, bo, "member", accepted=False)
    chat.refresh_from_db()
    assert not access.usable_skills(bo, chat.pinned)


def test_a_leavers_draft_stays_theirs_and_shows_no_later_version(team, ada, bo):
    shared = publish(team, skill(), ada, {"a.md": b"one"})
    drafts.open_skill(shared, bo)
    with drafts.editing(drafts.open_skill(shared, bo), writer="tab") as draft:
        drafts.set_text(draft, skill("Mine."))
    teams.leave(team, bo)
    draft = access.own_drafts(bo).get()
    assert (draft.skill, draft.text, dict(StoredFiles(draft))) == (None, skill("Mine."), {"a.md": b"one"})


def test_own_skills_are_audited_once_for_each_change(ada):
    own = library.change_skill(library.create_skill(skill(), actor=ada), skill("Two."), actor=ada)
    for _ in range(2):
        library.set_enabled(own, True, actor=ada)
    library.delete_skill(own, actor=ada)
    library.restore_skill(own, actor=ada)
    logged = Event.objects.filter(skill_id=own.pk).order_by("pk").values_list("action", "skill_version")
    assert list(logged) == [("created", 1), ("saved", 2), ("enabled", 2), ("deleted", 2), ("restored", 2)]
