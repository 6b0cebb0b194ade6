"""Why this skill, Wrong skill, and the editor's help with routing."""

import pytest
from django.utils import timezone

from skillhub import skillformat
from skillhub.chat import actions as chats
from skillhub.chat.models import ToolCall
from skillhub.library import actions as library
from skillhub.library import drafts
from skillhub.library.models import Example, Skill
from skillhub.library.routing import route_for
from skillhub.studio.collisions import collisions
from skillhub.studio.suggestions import lines_of

MESSAGE = "Book a table at Luigi's"


@pytest.fixture
def food(add):
    return add("Food", "Reserves restaurants.")


@pytest.fixture
def turn(ada, add, food):
    add("Trips", "Books hotels.")
    chats.send_message(chat := chats.create_chat(actor=ada), MESSAGE)
    chats.stop(chat)
    return chat.turns.get()


def choose(user, turn, skill):
    assert user.client.post(f"/turns/{turn.pk}/skill", {"skill": skill.pk if skill else ""}).status_code == 204
    chats.stop(turn.chat)
    return turn.chat.turns.get(replaced=False)


def names(turn):
    return [each["name"] for each in turn.skills]


def test_why_names_the_runners_up(ada, turn):
    page = ada.client.get(f"/turns/{turn.pk}/why").text
    assert page.index("Trips") < page.index("Active") < page.index("Food") < page.index("runner-up")
    assert "words alone" in page


def test_a_choice_replaces_the_pick_and_outlasts_a_retry(ada, turn, food):
    assert "Retry with Food" in ada.client.get(f"/turns/{turn.pk}/skill").text
    again = choose(ada, turn, food)
    assert names(again) == ["Food"]
    chats.retry(again)
    chats.stop(turn.chat)
    again = turn.chat.turns.get(replaced=False)
    assert names(again) == ["Food"]
    none = choose(ada, again, None)
    assert (none.skills, none.runners_up) == ([], [])


def test_a_turn_that_has_acted_keeps_its_calls(ada, turn, food):
    call = ToolCall.objects.create(turn=turn, step=1, position=0, state="done", writes=True, started_at=timezone.now())
    again = choose(ada, turn, food)
    assert (again.pk, names(again), list(again.calls.all())) == (turn.pk, ["Food"], [call])


def test_only_a_skill_that_the_chat_may_use_can_be_chosen(ada, turn, food, add, join):
    library.set_enabled(food, False, actor=ada)
    theirs = add("Theirs", "Secret.", user=join("bo"))
    for skill, status in ((food, 422), (theirs, 404)):
        assert ada.client.post(f"/turns/{turn.pk}/skill", {"skill": skill.pk}).status_code == status
    assert ada.client.post(f"/turns/{turn.pk}/example").status_code == 422
    assert turn.chat.turns.count() == 1


def test_an_example_of_ones_own_skill_is_a_new_version(ada, turn, food):
    again = choose(ada, turn, food)
    for _ in range(2):
        assert "new version" in ada.client.post(f"/turns/{again.pk}/example").text
    food = Skill.objects.get(pk=food.pk)
    assert (food.version.number, food.file.examples) == (2, (MESSAGE,))
    assert list(route_for(ada, "Book a table at Luigi's, please").active) == [food.pk]


def test_an_example_of_a_built_in_skill_is_personal_and_can_be_removed(ada, turn, join):
    web, bo = Skill.objects.get(slug="web-research"), join("bo")
    for user in (ada, bo):
        library.set_enabled(web, True, actor=user)
    ada.client.post(f"/turns/{choose(ada, turn, web).pk}/example")
    assert (list(route_for(ada, MESSAGE).active), route_for(bo, MESSAGE).active) == ([web.pk], {})
    assert "Book a table" in ada.client.get("/skills/routing").text
    address = f"/skills/routing/examples/{Example.objects.get().pk}"
    ada.client.post(f"{address}/remove")
    assert web.pk not in route_for(ada, MESSAGE).active
    ada.client.post(f"{address}/restore")
    assert web.pk in route_for(ada, MESSAGE).active


def test_the_editor_routes_with_the_draft_in_place_of_its_skill(ada, food):
    draft = drafts.open_skill(food, ada)
    with drafts.editing(draft, writer="") as draft:
        drafts.set_text(draft, draft.text.replace("Reserves restaurants", "Orders pizza"))
    for text, said in {"Order a pizza": "It activates this", "Reserve a restaurant": "It does not activate"}.items():
        assert said in ada.client.post(f"/drafts/{draft.pk}/route", {"only": text}).text


def test_with_no_model_it_still_suggests_what_the_skill_was_named_for(ada, food):
    chats.send_message(chats.create_chat(actor=ada), "/food somewhere <b>cheap</b> tonight")
    page = ada.client.post(f"/drafts/{drafts.open_skill(food, ada).pk}/examples/suggest").text
    assert 'value="somewhere &lt;b&gt;cheap&lt;/b&gt; tonight"' in page
    assert "No model" in page


def test_a_models_list_is_read_without_its_marks():
    answer = 'Here are some:\n\n1. "Plan a trip"\n- **Fly me home**\n```\n2、订一张机票\n3.5 hours to Rome?'
    assert lines_of(answer) == ["Plan a trip", "Fly me home", "订一张机票", "3.5 hours to Rome?"]


@pytest.mark.parametrize(
    ("fields", "expected"),
    {
        "description: Searches for airline tickets and reserves hotel rooms.": "much like that of Trips",
        "description: Waters plants.\nexamples: [Book a flight and a hotel]": "may go to Trips",
        "description: Waters plants.\ntriggers: [Itinerary]": "also activates Trips",
        "description: Converts currencies for travellers.": "",
    }.items(),
)
def test_collisions(ada, meaning, fields, expected):
    text = "---\nname: Trips\ndescription: Finds flights and books hotels.\ntriggers: [itinerary]\n---\nHelp."
    own = drafts.open_skill(library.create_skill(text, actor=ada, enabled=True), ada)
    assert collisions(drafts.read(own), own, ada) == []
    draft = drafts.start(ada, f"---\nname: Other\n{fields}\n---\nHelp.")
    assert [expected in each.message for each in collisions(drafts.read(draft), draft, ada)] == [True] * bool(expected)


@pytest.mark.parametrize(
    "text",
    [
        "---\nname: a\ndescription: b\n# Kept.\nx-owner: me\n---\nDo.\n",
        "\ufeff---\r\nname: a\r\nexamples:\r\n- query: old\r\n  scenario: s\r\n\r\n# Kept.\r\nx: y\r\n---\r\nDo.\r\n",
        "---\nname: a\nexamples: [old, older]\n# Kept.\n---\nDo.",
        "---\nname: a\nexamples: old\n---\nDo.",
        "---\nname: a\nexamples:\n---\nDo.",
        "---\n{name: a, examples: [old], user-invocable: false}\n---\nDo.",
        '---\nname: a\ndescription: b\nmetadata:\n  skillhub-fields: \'{"examples": ["old"]}\'\n---\nDo.',
        "# A\nPlans.\n\n## Instructions\n- Do.\n\n## Tools\n- `find`: Looks.\n",
    ],
)
def test_an_example_is_added_to_any_dialect_and_nothing_else_changes(text):
    new = ['It\'s "odd": --- #1', "yes"]
    before, after = skillformat.parse(text), skillformat.parse(skillformat.add_examples(text, new))
    assert after.examples == (*before.examples, *new)
    for name in ("name", "description", "instructions", "tools", "user_invocable"):
        assert getattr(after, name) == getattr(before, name)
    assert all((mark in after.text) == (mark in text) for mark in ("# Kept.", "scenario: s", "\r\n", "\ufeff"))
