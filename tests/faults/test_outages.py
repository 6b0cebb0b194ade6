"""A full disk and a lost database, for longer than a lease."""

import json
import uuid
from contextlib import closing

import httpx
import pytest

from tests.faults.instance import breakable
from tests.support.people import Clerk, frames_until, states, texts
from tests.support.processes import eventually


@pytest.fixture
def ada(tmp_path, mode, environment, model, service):
    with breakable(tmp_path, mode, environment | {"SKILLHUB_LEASE": "3"}) as hub:
        if not (hub.team or hub.can_fill):
            pytest.skip("There is no disk to fill.")
        with closing(Clerk(hub)) as clerk:
            hub.start()
            person = clerk.add().add_diary(service)
        yield person


def test_users_are_told_and_what_finished_meanwhile_is_saved_afterwards(ada, model, service):
    hub, acting, writing, refused = ada.hub, ada.chat(), ada.chat(), ada.chat()
    gates = [service.hold(), model.gate()]
    model.will_call("create-event", title="Dentist")
    acting.decide(acting.send("/diary dentist")["calls"][0])
    model.will_say("Once upon", gates[1], " a time")
    writing.start("A story")
    writing.when(lambda state: service.received and len(state["messages"]) == 2)

    with ada.socket(refused.id) as socket:
        socket.send(json.dumps({"action": "configure", "id": uuid.uuid4().hex}))
        frames_until(socket, "reply")
        with hub.without_postgres() if hub.team else hub.without_room():
            for gate in gates:
                gate.set()
            reply = refused.post("Hello")
            assert reply.status_code == 503
            assert ("disk is full" if hub.disk.mounted and not hub.team else "database is not") in reply.json()[
                "detail"
            ]
            if not hub.team:
                socket.send(json.dumps({"action": "send", "id": uuid.uuid4().hex, "text": "Hello"}))
                assert frames_until(socket, "reply")[-1]["error"] == reply.json()["detail"]
                assert httpx.get(f"{hub.url}/healthz").status_code == (503 if hub.disk.mounted else 200)
                assert texts(writing.read()) == ["A story", "Once upon"]  # Reading goes on.
                eventually(lambda: not hub.disk.mounted or hub.log.count("waits for the database") >= 5)

    hub.wait_until_healthy()
    assert (writing.settled()["status"], texts(writing.read())) == ("idle", ["A story", "Once upon a time"])
    assert (states(acting.settled()), len(service.received)) == (["done"], 1)
    assert texts(ada.chat().send("Hello again")) == ["Hello again", "All done."]
    assert texts(refused.read()) == []
