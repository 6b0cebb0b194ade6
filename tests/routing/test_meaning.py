"""The router with the real embedding model."""

import itertools
import json
from dataclasses import replace
from pathlib import Path

import pytest

from skillhub.engine.index import Card, Index
from skillhub.engine.router import LastTurn
from skillhub.library.models import Skill
from skillhub.library.routing import card_of_file, route_among

pytestmark = pytest.mark.usefixtures("meaning")
TRIPS, RECIPES, INVOICES, MINUTES, SHARES = range(1, 6)
CARDS = [
    Card(TRIPS, "trips", "Trips", "Finds flights and books hotels."),
    Card(RECIPES, "recipes", "Recipes", "Suggests dishes and how to cook them."),
    Card(INVOICES, "invoices", "InvoiceChecker", "Reconciles supplier invoices with purchase orders."),
    Card(MINUTES, "会议纪要", "会议纪要", "整理会议记录并列出待办事项"),
    Card(SHARES, "shares", "Shares", "Gives live stock prices and market news."),
]
NO_SKILL = [
    "Why is the sky blue?",
    "Tell me a joke about cats",
    "Hello there",
    "I had a rough day",
    "为什么天空是蓝色的",
]


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "I need a plane ticket to Lisbon": [TRIPS],
        "What can I make for dinner with leftover rice?": [RECIPES],
        "Does this vendor's bill match what we bought?": [INVOICES],
        "帮忙整理今天的会议记录": [MINUTES],
        "Book a hotel in Rome, and then tell me Apple's stock price": [TRIPS, SHARES],
        "Wie heißt die Hauptstadt von Peru und wie groß ist sie?": [],
        "\ud800 \0": [],
    }.items(),
    ids=range(7),
)
def test_a_message_needs_no_word_in_common(text, expected):
    assert sorted(route_among(CARDS, text).active) == expected


@pytest.mark.parametrize("size", [1, 5, 200])
def test_silence_at_any_size(size):
    things = "invoices contracts servers shipments tickets payroll leads backups budgets licences".split()  # noqa: SIM905
    verbs = ["Audits", "Exports", "Archives", "Approves", "Tracks"]
    places = ["sales", "legal", "support", "finance"]
    filler = [
        Card(pk, f"s{pk}", f"{team} {thing}", f"{verb} {thing} for the {team} team.")
        for pk, (verb, thing, team) in enumerate(itertools.product(verbs, things, places), 10)
    ]
    index = Index([*CARDS, *filler][:size])
    assert [text for text in NO_SKILL if route_among(index, text).active] == []
    assert list(route_among(index, "Get me a flight to Lisbon").active) == [TRIPS]


def test_telling_words_at_the_end_of_a_long_description_count():
    long = "Use it in the usual way, with care, whenever the team thinks that it is appropriate. " * 10
    card = Card(9, "zz", "zz", long + "Renews expiring TLS certificates.")
    assert list(route_among([*CARDS, card], "Renew the TLS certificate that expires soon").active) == [9]


def test_a_reply_stays_with_the_last_skill_and_a_new_request_leaves_it():
    last = LastTurn([TRIPS], "Find me a hotel", "Where and when?")
    assert list(route_among(CARDS, "Lisbon, near a good market", last).active) == [TRIPS]
    assert list(route_among(CARDS, "What is the stock price of Apple?", last).active) == [SHARES]


def test_an_example_wins_its_own_message_and_teaches_those_like_it():
    taught = [replace(CARDS[0], cues=["What does my passport need for Vietnam?"]), *CARDS[1:]]
    same = route_among(taught, "what does my passport need for vietnam")
    assert same.active == {TRIPS: "Your message is like its example “What does my passport need for Vietnam?”."}
    before, after = (route_among(cards, "Do I need a visa for Laos?").scores[TRIPS] for cards in (CARDS, taught))
    assert after > before


@pytest.mark.parametrize("model", ["on", "off"])
def test_to_google_is_not_to_ask_for_google_calendar(model, settings):
    settings.EMBEDDING_MODEL *= model == "on"
    built_in = {skill.slug: card_of_file(skill.file, skill.pk) for skill in Skill.objects.all()}
    for cards in ([built_in["google-calendar"]], list(built_in.values())):
        assert built_in["google-calendar"].id not in route_among(cards, "Google the population of Peru").active


def test_the_command_ranks_a_folder(new_hub, tmp_path, settings, mode):
    for card in CARDS:
        (folder := tmp_path / "skills" / card.slug).mkdir(parents=True)
        (folder / "SKILL.md").write_text(f"---\nname: {card.name}\ndescription: {card.description}\n---\nHelp.\n")
    Path(tmp_path / "skills" / "broken").mkdir()
    (tmp_path / "skills" / "broken" / "SKILL.md").write_text("---\nname: x\n")
    hub = new_hub({"SKILLHUB_EMBEDDING_MODEL": settings.EMBEDDING_MODEL})
    done = hub.run(
        "route", "skills", typed="\ufeffI need a plane ticket to Lisbon\r\n\r\n/recipes hi\nWhy is the sky blue?"
    )
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(each["query"], each["active"]) for each in answers] == [
        ("I need a plane ticket to Lisbon", ["Trips"]),
        ("", []),
        ("/recipes hi", ["Recipes"]),
        ("Why is the sky blue?", []),
    ]
    assert (answers[0]["skills"][0], len(answers[0]["skills"])) == ("Trips", 4)
    assert "broken/SKILL.md" in done.stderr


def test_a_stray_english_word_in_a_chinese_skill_does_not_break_the_silence():
    chinese = Card(9, "配色", "配色", "为网页和海报挑选配色方案，检查对比度，并导出 data 文件")
    routing = route_among([*CARDS, chinese], "Why is data so often said to be the new oil?")
    assert 9 not in [*routing.active, *routing.runners_up]
