import random

import pytest

from skillhub.engine.index import Card, Index
from skillhub.engine.router import LastTurn, route, split_commands

DIARY, TRIPS, MINUTES, WEB = 1, 2, 3, 4
CARDS = [
    Card(DIARY, "calendar", "Calendar", "Adds events and looks up the schedule.", ["Am I free on Friday?"]),
    Card(TRIPS, "trips", "Trips", "Use this skill for finding flights and booking hotels."),
    Card(MINUTES, "会议纪要", "会议纪要", "整理会议记录并列出待办事项"),
    Card(WEB, "web", "Web", "Reads pages.", triggers=["https://", "wiki"]),
]
FIRST_MESSAGES = {
    "What's in my CALENDAR tomorrow?": [DIARY],
    "Schedule a dentist appointment tomorrow at 3": [DIARY],
    "Book me a flight to Lisbon": [TRIPS],
    "I would like to fly to Paris next month with my wife and two children, can you look for flights?": [TRIPS],
    "帮忙整理今天的会议记录": [MINUTES],
    "Was steht auf https://example.com/x": [WEB],
    "Check the Wiki": [WEB],
    "Who won at Waikiki? Ask wikipedia": [],
    "Book a hotel and add it to my calendar": [DIARY, TRIPS],
    "Find the recipe in my notes": [],
    "Can you help me use this?": [],
    "What is the capital of France?": [],
    "🐝 ?!": [],
    "今天的天气是我的最爱": [],
}


@pytest.mark.parametrize(("text", "expected"), FIRST_MESSAGES.items())
def test_a_first_message(text, expected):
    assert sorted(route(Index(CARDS), text, LastTurn()).active) == expected


FOLLOW_UPS = {
    "go ahead": True,
    "Yes please, and make it a quiet room near the river": True,
    "Cancel it": True,
    "the second one": True,
    "Lisbon Portugal": True,
    "好的，继续": True,
    "Does the Grand include breakfast?": True,
    "What is the capital of France?": False,
    "Is it true that whales sleep upright?": False,
    "Write a poem about autumn leaves": False,
    "What's in my calendar?": False,
}


@pytest.mark.parametrize(("text", "stays"), FOLLOW_UPS.items())
def test_the_last_skill_stays_until_the_topic_changes(text, stays):
    last = LastTurn([TRIPS], "Find a hotel", "The Grand and the Ritz have rooms.")
    assert (TRIPS in route(Index(CARDS), text, last).active) is stays


def test_an_answer_to_the_models_question_keeps_the_skill():
    last = LastTurn([TRIPS], "Find a hotel", "Where and when?")
    assert TRIPS in route(Index(CARDS), "Lisbon, from the third of March until Easter", last).active


def test_the_newest_of_300_skills_is_found_by_the_last_words_of_a_long_description():
    rng = random.Random(8)
    words = [f"{a}{b}{c}" for a in "bcdfg" for b in ("al", "en", "or", "ut") for c in ("pik", "mol", "tar", "vix")]
    filler = [Card(pk, f"s{pk}", f"s{pk}", " ".join(rng.choices(words, k=20))) for pk in range(299)]
    wanted = Card(299, "zz", "zz", " ".join(rng.choices(words, k=125)) + " Reconciles supplier invoices.")
    assert list(route(Index([*filler, wanted]), "Reconcile last month's invoices", LastTurn()).active) == [299]


def test_many_equal_matches_are_offered_and_none_is_activated():
    routing = route(Index(Card(pk, "s", f"s{pk}", "Writes reports.") for pk in range(9)), "Write a report", LastTurn())
    assert (routing.active, len(routing.runners_up)) == ({}, 5)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/a /旅行 go /b", (["a", "旅行"], "go /b")),
        ("  /a, please\nnow", (["a"], "please\nnow")),
        ("/a", (["a"], "")),
        ("/etc/hosts is what?", ([], "/etc/hosts is what?")),
        ("/ 2", ([], "/ 2")),
    ],
)
def test_commands_open_a_message(text, expected):
    assert split_commands(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "先月の請求書を確認してください": [1],
        "こんにちは、お元気ですか": [],
        "詩を書いてください": [],
        "Fasse das Protokoll der Sitzung zusammen": [2],
        "Wie ist das Wetter in der Stadt und auf dem Land?": [],
        "split this pdf": [3],
    }.items(),
)
def test_words_alone_carry_other_languages_and_joined_names(text, expected):
    cards = [
        Card(1, "a", "請求書", "請求書と注文を照合して、差を書いてください。"),
        Card(2, "b", "Protokoll", "Schreibt das Protokoll der Sitzung und die Aufgaben auf."),
        Card(3, "c", "PDFSplitter", "Cuts documents."),
    ]
    assert list(route(Index(cards), text, LastTurn()).active) == expected
