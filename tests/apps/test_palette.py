import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from skillhub.chat import actions as chats
from skillhub.library import actions as library
from skillhub.navigation import finding, places
from tests.support.people import CALENDAR


def chat_named(user, title):
    chat = chats.create_chat(actor=user)
    chats.rename(chat, title)
    return chat


@pytest.mark.parametrize("is_admin", [False, True])
def test_every_place_that_is_offered_opens(join, is_admin):
    user = join("bo", is_admin=is_admin)
    paths = re.findall(r'href="(/[^"#]*)"', user.client.get("/palette/options").text)
    assert ("/admin/people" in paths) is is_admin
    assert set(paths) == {each.path for each in places.every_place(user)}
    assert {path: status for path in paths if (status := user.client.get(path, follow=True).status_code) != 200} == {}


def test_the_sidebar_shows_where_the_user_is(join):
    user = join("bo", is_admin=True)
    for group in places.under_more(user):
        for place in group:
            assert f'<a href="{place.path}" aria-current="page">' in user.client.get(place.path).text, place.path


def test_only_what_the_user_may_see_is_found(ada, join):
    bo = join("bo")
    own = chat_named(ada, "Diary for May")
    chat_named(bo, "Diary of Bo")
    chats.delete_chat(chat_named(ada, "Diary, deleted"))
    skill = library.create_skill(CALENDAR, actor=bo)
    found = finding.find(ada, "  may DIA ")
    assert (found.chats, finding.find(ada, "diary").chats, finding.find(ada, "diary").skills) == ([own], [own], [])
    assert finding.find(bo, "dia").skills == [skill]


def test_a_page_is_found_by_what_it_holds_and_its_name_comes_first(ada):
    assert [each.title for each in finding.find(ada, "password").places] == ["Account"]
    assert [each.title for each in finding.find(ada, "settings").places] == ["Account"]
    assert [each.title for each in finding.find(ada, "team").places] == ["Teams", "Library", "Reviews"]


@pytest.mark.parametrize("typed", ["\x00", "%", "_", '"', "<script>", "旅行", "a " * 5000])
def test_odd_words_match_no_chat_and_stay_text(ada, typed):
    chat_named(ada, "Trip")
    text = ada.client.get("/palette/options", {"q": typed}).text
    assert "<script>" not in text
    assert "Trip" not in text


def test_more_matches_cost_no_more_queries(ada):
    def queries():
        with CaptureQueriesContext(connection) as made:
            ada.client.get("/palette/options", {"q": "plan"})
        return len(made)

    def add(number):
        chat_named(ada, f"Plan {number}")
        library.create_skill(f"---\nname: plan-{number}\ndescription: Plans.\n---\nPlan.", actor=ada)

    add(0)
    queries()
    few = queries()
    for number in range(1, 10):
        add(number)
    assert queries() == few
    assert len(finding.find(ada, "plan").chats) == finding.OF_A_KIND
