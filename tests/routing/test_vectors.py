"""What is embedded when, what is shared, and where the model comes from."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from skillhub.chat import actions as chats
from skillhub.chat import activation
from skillhub.chat.history import briefing
from skillhub.engine.index import Card, Index
from skillhub.library import actions as library
from skillhub.library import embedding, shelves, tasks, vectors
from skillhub.library.models import Vector
from skillhub.library.routing import index_for, route_for, still_to_embed
from skillhub.teams import actions as teams
from tests.support import embedding_model
from tests.support.library import publish

PLANE = "I need a plane ticket to Lisbon"


def test_a_save_embeds_one_skill_and_a_restart_none(ada, add, embedded):
    trips, _ = add("Trips", "Finds flights and books hotels."), add("Recipes", "Suggests dishes.")
    assert list(route_for(ada, PLANE).active) == [trips.pk]
    library.change_skill(trips, trips.version.text.replace("Finds flights and books hotels", "Mends bikes"), actor=ada)
    assert route_for(ada, PLANE).active == {}
    assert sorted(embedded) == ["Recipes", "Trips", "Trips"]
    assert len(shelves.shelves().versions) == 3
    shelves.forget()
    assert list(route_for(ada, "Can you repair my bicycle?").active) == [trips.pk]
    assert len(embedded) == 3
    with CaptureQueriesContext(connection) as queries:
        route_for(ada, PLANE)
    assert len(queries) == 1


def test_a_team_shares_one_copy(ada, join, embedded):
    team, bo, cy = teams.create_team("Acme", actor=ada), join("bo"), join("cy")
    shared = publish(team, "# Trips\nFinds flights and books hotels.", ada)
    for member in (bo, cy):
        teams.join(team, member, "member", accepted=True)
        library.set_enabled(shared, True, actor=member)
    assert list(route_for(bo, PLANE).active) == list(route_for(cy, PLANE).active) == [shared.pk]
    assert embedded == ["Trips"]
    assert index_for(bo).parts[0].corpus is index_for(cy).parts[0].corpus
    assert route_for(join("outsider"), PLANE).scores == {}


def test_hiding_and_adding_skills_leaves_the_users_index_alone(ada, add, meaning):
    trips = add("Trips", "Finds flights and books hotels.")
    draft = Card(0, "air", "Air", "Sells airline seats.")
    assert list(route_for(ada, PLANE, without=[trips.pk], with_cards=[draft]).scores) == [0]
    assert route_for(ada, PLANE, with_cards=[Card(trips.pk, "t", "T", "Mends bikes.")]).active == {}
    assert list(route_for(ada, PLANE).scores) == [trips.pk]


def test_many_new_skills_go_to_a_worker_and_words_serve_meanwhile(ada, add, embedded, monkeypatch):
    queued = []
    monkeypatch.setattr(vectors, "AT_ONCE", 1)
    monkeypatch.setattr(vectors, "LOOK_SECONDS", 0)
    monkeypatch.setattr(vectors, "enqueue_on_commit", lambda *task: queued.append(task))
    trips, _ = add("Trips", "Finds flights and books hotels."), add("Recipes", "Suggests dishes.")
    assert list(route_for(ada, "Find flights").active) == [trips.pk]
    assert (route_for(ada, PLANE).active, still_to_embed(ada), embedded, len(queued)) == ({}, 2, [], 1)
    tasks.embed_skills()
    assert (list(route_for(ada, PLANE).active), still_to_embed(ada)) == ([trips.pk], 0)
    vectors.embed_backlog()
    assert len(queued) == 1


def test_another_models_vectors_are_replaced(ada, add, embedded):
    trips = add("Trips", "Finds flights and books hotels.")
    Vector.objects.create(version=trips.version, model="another", data=b"\0\0")
    assert list(route_for(ada, PLANE).active) == [trips.pk]
    assert list(Vector.objects.values_list("model", flat=True)) == [embedding.model().key]


def test_a_named_skill_costs_no_embedding(ada, add, meaning, monkeypatch):
    trips = add("Trips", "Finds flights and books hotels.")
    monkeypatch.setattr(meaning, "read", None)
    chats.send_message(chat := chats.create_chat(actor=ada), f"/trips {PLANE}")
    assert [each["id"] for each in chat.turns.get().skills] == [trips.pk]


def test_routing_is_done_before_the_chat_is_locked(ada, add, monkeypatch):
    add("Trips", "Finds flights.")
    depths, outside = [], len(connection.atomic_blocks)

    def watched(*arguments, **options):
        depths.append(len(connection.atomic_blocks))
        return route_for(*arguments, **options)

    monkeypatch.setattr(activation, "route_for", watched)
    chats.send_message(chat := chats.create_chat(actor=ada), "Find flights")
    for again in (chats.retry, lambda turn: chats.edit_message(turn, "Flights"), lambda t: chats.retry_with(t, None)):
        chats.stop(chat)
        again(chat.turns.last())
    assert depths == [outside] * 4


def test_ten_thousand_skills_add_under_4000_characters_to_the_prompt(ada, monkeypatch):
    long = "Writes quarterly reports on things. " * 28
    index = Index(Card(pk, f"{pk:064}", "Reports", long) for pk in range(1000, 11_000))
    monkeypatch.setattr(shelves.Shelves, "index_for", lambda *_: index)
    chats.send_message(chat := chats.create_chat(actor=ada), "Write the quarterly report")
    system, tools = briefing(chat, chat.turns.get())
    assert system.count(long[:200]) >= 5
    assert len(system) + len(str([(each.name, each.description, each.parameters) for each in tools])) < 4000


@pytest.fixture
def hub(settings, service, tmp_path):
    settings.EMBEDDING_MODEL, settings.MODEL_HUB = embedding_model.REPOSITORY, service.origin
    settings.MODELS_DIR = tmp_path
    return service


def test_the_model_is_downloaded_once_and_words_serve_until_then(ada, add, hub, settings):
    embedding_model.serve(hub)
    trips, gate = add("Trips", "Finds flights and books hotels."), hub.hold()
    assert hub.received == []
    assert (list(route_for(ada, "Find flights").active), route_for(ada, PLANE).active) == ([trips.pk], {})
    assert "matched by their words alone" in ada.client.get("/skills").text
    other_process = embedding.Model(settings.EMBEDDING_MODEL, hub.origin, settings.MODELS_DIR)
    other_process.fetch()
    gate.set()
    assert not embedding.model().wait(30)
    assert not other_process.wait(30)
    assert list(route_for(ada, PLANE).active) == [trips.pk]
    assert "words alone" not in ada.client.get("/skills/routing").text
    assert sum(each.method == "GET" and each.target.endswith(".onnx") for each in hub.received) == 1


def test_with_no_hub_it_works_quietly_and_does_not_keep_asking(ada, add, hub, caplog):
    hub.replies[f"/{embedding_model.REPOSITORY}/resolve/main/tokenizer.json"] = {"status": 503}
    trips = add("Trips", "Finds flights.")
    for _ in range(3):
        assert list(route_for(ada, "Find flights").active) == [trips.pk]
        embedding.model().wait(30)
    assert (len(hub.received), caplog.text) == (1, "")
    assert "is not available" in ada.client.get("/skills/routing").text


def test_a_folder_with_a_damaged_model_is_named(ada, add, settings, tmp_path):
    (tmp_path / "model.onnx").write_text("No.")
    settings.EMBEDDING_MODEL, trips = str(tmp_path), add("Trips", "Finds flights.")
    assert list(route_for(ada, "Find flights").active) == [trips.pk]
    assert f"{tmp_path} holds no model" in embedding.model().status().error
