"""Looking after a library, and finding things in it."""

from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from skillhub.audit.models import SkillUse
from skillhub.core.errors import Conflict
from skillhub.library import actions as library
from skillhub.library.routing import index_for
from skillhub.sharing import access, curation, following, proposals
from skillhub.sharing.browsing import Filters, browse
from skillhub.teams import actions as teams
from skillhub.teams import members
from tests.sharing.texts import MAILING, skill, told
from tests.support.library import publish

DEEDS = {
    "deprecate": (True, lambda shared, actor: curation.deprecate(shared, "Old", actor=actor)),
    "tag": (True, lambda shared, actor: curation.set_tags(shared, ["a"], actor=actor)),
    "withdraw": (True, lambda shared, actor: curation.withdraw(shared, actor=actor)),
    "roll back": (True, lambda shared, actor: curation.roll_back(shared, shared.versions.get(number=2), actor=actor)),
    "regain": (False, lambda shared, actor: curation.roll_back(shared, shared.versions.get(number=1), actor=actor)),
    "reinstate": (False, lambda shared, actor: curation.reinstate(shared, actor=actor)),
    "recommend": (False, lambda shared, actor: curation.recommend(shared, actor=actor)),
    "editors": (False, lambda shared, actor: curation.set_editors(shared, [], actor=actor)),
}


@pytest.mark.parametrize(("for_editors", "deed"), DEEDS.values(), ids=list(DEEDS))
def test_who_may(team, bo, maxi, member, join, for_editors, deed):
    eddy = member("eddy")
    shared = [publish(team, text, eddy) for text in (MAILING, skill("2"), skill("3"))][-1]
    for actor in (bo, join("root", is_admin=True), *[eddy] * (not for_editors)):
        with pytest.raises(PermissionDenied):
            deed(shared, actor)
    deed(shared, eddy if for_editors else maxi)


def test_a_recommendation_reaches_those_who_accepted_and_have_not_said_no(team, ada, bo, member):
    shared, added, unwilling = publish(team, skill(), ada), member("added", accepted=False), member("unwilling")
    library.set_enabled(shared, False, actor=unwilling)
    index_for(bo)
    curation.recommend(shared, actor=ada)
    people = (bo, member("later"), added, unwilling)
    assert [bool(index_for(user)) for user in people] == [True, True, False, False]
    assert told(added) == told(unwilling) == [] != told(bo)

    members.accept(team, actor=added)
    library.set_enabled(shared, False, actor=bo)
    curation.recommend(shared, False, actor=ada)
    curation.recommend(shared, actor=ada)
    assert [bool(index_for(user)) for user in people] == [False, True, True, False]


def test_users_hear_of_deprecation_and_withdrawal_and_cannot_take_a_withdrawn_skill(team, ada, bo):
    shared = publish(team, skill(), ada)
    library.set_enabled(shared, True, actor=bo)
    for _ in range(2):
        curation.deprecate(shared, " Use\nVoice ", actor=ada)
        curation.withdraw(shared, actor=ada)
    assert told(bo) == ["Tone is deprecated: Use Voice", "Tone was withdrawn from Acme, and no longer runs."]
    assert not access.approved_versions(team)
    for take in (following.fork, following.follow):
        with pytest.raises(Conflict):
            take(shared, actor=bo)


def test_tags_and_editors_are_checked(team, ada, bo, join):
    shared = publish(team, skill(), ada)
    assert curation.set_tags(shared, ["Sales Ops", "sales-ops", " ", "会议"], actor=ada) == ["sales-ops", "会议"]
    for tags in (["!!"], ["x" * 41], map(str, range(13))):
        with pytest.raises(ValidationError):
            curation.set_tags(shared, tags, actor=ada)
    with pytest.raises(ValidationError):
        curation.set_editors(shared, [bo, join("zed")], actor=ada)
    curation.set_editors(shared, [ada, bo], actor=ada)
    assert access.may_edit(shared, bo)


def test_browsing(team, ada, bo, join):
    zed, second = join("zed"), teams.create_team("Second", actor=bo)
    publish(teams.create_team("Foreign", actor=zed), skill(name="Foreign"), zed)
    proposals.propose_content(team, skill(name="Unreviewed"), {}, actor=bo)
    mail = publish(team, skill(name="Mail"), ada)
    notes = publish(team, skill("整理会议记录", name="Notes"), bo)
    publish(second, skill(name="Search", tools="web_search"), bo)
    publish(team, skill(name="Mail", tools="outlook_send_mail"), ada)
    curation.set_tags(mail, ["office", "mail"], actor=ada)
    curation.set_tags(notes, ["office"], actor=ada)
    for shared, days, uses in ((notes, 0, 2), (notes, 1, 2), (mail, 0, 3), (mail, 40, 99)):
        SkillUse.objects.create(skill_id=shared.pk, day=timezone.now().date() - timedelta(days), uses=uses)
    curation.count_uses()

    def names(**filters):
        found = browse(bo, Filters(**filters))
        assert found.count == len(found.skills)
        return " ".join(each.name for each in found.skills)

    assert [names(sort=sort) for sort in ("", "use", "newest")] == [
        "Mail Notes Search",
        "Notes Mail Search",
        "Mail Search Notes",
    ]
    assert (names(words="会议"), names(tag="Office"), names(kind="device")) == ("Notes", "Mail Notes", "Mail")
    assert (names(team=second.pk), names(author=bo.pk, tag="office"), names(words="?")) == ("Search", "Notes", "")
    found = browse(bo, Filters(author=ada.pk, team=team.pk))
    assert (found.teams, dict(found.authors), found.kinds) == ([(team, 1)], {ada: 1, bo: 1}, [("device", 1)])
    assert browse(bo, Filters(tag="mail")).tags == [("office", 2), ("mail", 1)]
    curation.withdraw(notes, actor=ada)
    assert (names(), names(withdrawn=True)) == ("Mail Search", "Notes")

    changes = {
        "Mail Notes": lambda: curation.reinstate(notes, actor=ada),
        "Notes": lambda: curation.set_tags(mail, [], actor=ada),
    }
    for expected, change in changes.items():
        change()
        assert names(tag="office") == expected
    publish(team, skill(name="Zebra"), bo)
    SkillUse.objects.filter(skill_id=notes.pk).delete()
    assert names(sort="use") == "Notes Mail Search Zebra"
    curation.count_uses()
    assert names(sort="use") == "Mail Notes Search Zebra"


@pytest.mark.parametrize("path", ["library", "skills", "proposals"])
def test_lists_take_no_more_queries_as_they_grow(team, ada, bo, path):
    counts = []
    for names in ("a", "bcde"):
        for name in names:
            library.set_enabled(publish(team, skill(name=name), bo), True, actor=bo)
        bo.api("get", path)
        with CaptureQueriesContext(connection) as queries:
            assert bo.api("get", path).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]
