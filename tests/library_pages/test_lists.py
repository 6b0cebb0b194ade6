import pytest
from django.db import connection
from django.template import Context, Template
from django.test.utils import CaptureQueriesContext

from skillhub.library import actions as library
from skillhub.sharing import curation, following, proposals, reviewing
from skillhub.sharing.models import Listing
from skillhub.sharing.views import catalogue
from skillhub.teams import actions as teams
from tests.library_pages.visits import names, read, text
from tests.support.library import publish


def test_each_empty_library_says_what_to_do_next(ada, team, join):
    assert "Make a team" in read(join("alone"), "/library")
    assert "Nothing is published yet" in read(ada, "/library")
    assert "Nothing is published yet" in read(ada, "/library", team=team.pk)
    assert "Clear the filters" in read(ada, "/library", q="anything")


def test_search_filters_and_sorts(ada, team, bo):
    other = teams.create_team("Other", actor=ada)
    brief, web = (
        publish(team, text("Brief", "Mind the otters."), ada),
        publish(team, text("Web", tools="web_search"), bo),
    )
    publish(other, text("Apart"), ada)
    curation.set_tags(web, ["Sales Ops"], actor=ada)
    Listing.objects.filter(pk=brief.pk).update(uses=7)
    assert names(ada, sort="name") == ["Apart", "Brief", "Web"]
    assert names(ada, sort="use") == ["Brief", "Apart", "Web"]
    assert names(ada, sort="newest") == ["Apart", "Web", "Brief"]
    assert names(ada, q="OTTERS") == ["Brief"]
    assert names(ada, team=other.pk) == ["Apart"]
    assert names(ada, tag="sales-ops") == names(ada, owner=bo.pk) == names(ada, type="network") == ["Web"]
    assert names(bo) == ["Brief", "Web"]
    assert bo.client.get("/library", {"team": other.pk}).status_code == 404


@pytest.mark.parametrize("name", ["q", "tag", "type", "sort", "owner", "page", "team", "show", "skill", "against"])
def test_any_value_in_the_address_gives_a_page_or_a_404(ada, team, name):
    skill = publish(team, text(), ada)
    for value in ("\0", "-1", "9" * 17, "9" * 40, "²", '"<b>'):
        for path in ("/library", "/reviews", f"/library/{skill.pk}/versions"):
            reply = ada.client.get(path, {name: value}, follow=True)
            assert reply.status_code in (200, 404)
            assert "<b>" not in reply.text


def test_recommended_skills_come_first_unless_an_order_is_chosen(ada, team):
    *_, last = (publish(team, text(name), ada) for name in "ABC")
    assert names(ada) == ["A", "B", "C"]
    curation.recommend(last, actor=ada)
    assert names(ada) == ["C", "A", "B"]
    assert names(ada, sort="name") == ["A", "B", "C"]


def test_pages_keep_their_filters_and_one_past_the_end_is_the_last(ada, team, monkeypatch):
    monkeypatch.setattr(catalogue, "PAGE_SIZE", 2)
    for name in "ABC":
        publish(team, text(name), ada)
    assert 'href="?sort=newest&amp;page=2"' in ada.client.get("/library?sort=newest").text
    assert names(ada, sort="newest", page=9) == ["A"]


def test_both_lists_mark_what_needs_attention(ada, team, bo):
    grown, old, gone, held = (publish(team, text(name), ada) for name in ("Grown", "Old", "Gone", "Held"))
    library.set_enabled(grown, True, actor=bo)
    following.pin(held, held.version, actor=bo)
    publish(team, text("Grown", tools="web_search"), ada)
    curation.deprecate(old, "Use Grown.", actor=ada)
    curation.withdraw(gone, actor=ada)
    for expected in ("Grown Update waiting", "Held Pinned", "Old Deprecated Use Grown."):
        assert expected in read(bo, "/library")
    for expected in ("/grown Acme Update waiting About Grown. Text only", "/held Acme Pinned", "/old Acme Deprecated"):
        assert expected in read(bo, "/skills")
    assert "Gone" not in names(bo) + names(bo, "/skills")
    assert names(bo, withdrawn=1) == ["Gone"]


def test_the_inbox_sorts_proposals_by_whose_move_it_is(ada, team, bo):
    made = {name: proposals.propose_content(team, text(name), {}, actor=bo) for name in ("New", "Back", "Done")}
    proposals.propose_content(team, text("Own"), {}, actor=bo, note="A first try")
    proposals.propose_content(team, text("Own", "Again."), {}, actor=bo)
    reviewing.request_changes(made["Back"], actor=ada)
    reviewing.approve(made["Done"], actor=ada)
    assert names(ada, "/reviews") == ["Own", "New"]
    assert names(ada, "/reviews", show="decided") == ["Done"]
    assert names(ada, "/reviews", show="open") == ["Own", "Back", "New"]
    assert names(bo, "/reviews", show="mine") == ["Own", "Done", "Back", "New"]
    assert "Nothing is waiting for you" in read(bo, "/reviews")
    with CaptureQueriesContext(connection) as queries:
        assert Template("{% load reviews %}{% inbox_count user %}").render(Context({"user": ada})) == "2"
    assert len(queries) == 1


@pytest.mark.parametrize(
    "path", ["/library", "/skills", "/reviews", "/reviews?show=decided", "skill", "versions", "talk"]
)
def test_a_longer_list_takes_no_more_queries(ada, team, member, path):
    first = publish(team, text("First"), ada)
    talk = proposals.propose_content(team, text("Talk"), {}, actor=ada)
    path = {"skill": f"/library/{first.pk}", "versions": f"/library/{first.pk}/versions", "talk": talk.path}.get(
        path, path
    )

    def queries_after_adding(*people):
        for name in people:
            author = member(name)
            skill = publish(team, text(name, tools="web_search"), author)
            curation.set_tags(skill, [name, "all"], actor=ada)
            library.set_enabled(skill, True, actor=ada)
            following.fork(publish(team, text(f"{name} fork"), author), actor=ada)
            publish(team, text("First", name), author)
            reviewing.comment(proposals.propose_content(team, text("First", "No."), {}, actor=author), name, actor=ada)
            reviewing.comment(talk, name, actor=author)
        with CaptureQueriesContext(connection) as queries:
            assert ada.client.get(path).status_code == 200
        return len(queries)

    assert queries_after_adding("a") == queries_after_adding("b", "c", "d")
