"""What stays within one web process, and what must reach the others."""

import asyncio
from uuid import uuid4

import pytest

from skillhub.chat.changes import RUNNERS, ask_to_run, watchers
from skillhub.chat.models import Chat, Turn
from skillhub.chat.relay import Relay
from skillhub.chat.runner import Runner
from skillhub.core import hints
from skillhub.core.redis_layer import RedisLayer

pytestmark = pytest.mark.parametrize("mode", ["team"])


@pytest.fixture
def layers(team_services, monkeypatch, mode):
    """This process's and another's."""
    hosts = [team_services.new_environment()["REDIS_URL"]]
    here, there = (RedisLayer(hosts=hosts, prefix=prefix) for prefix in [uuid4().hex] * 2)
    monkeypatch.setattr(hints, "layer", lambda: here)
    monkeypatch.setattr(hints, "start_on_commit", lambda work: asyncio.create_task(work()))
    return here, there


async def join(layer, group, seen_from):
    await layer.group_add(group, channel := await layer.new_channel())
    while not await seen_from.is_heard_elsewhere(group):  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    return channel


def within_a_minute(story):
    asyncio.run(asyncio.wait_for(story(), 60))


def test_text_goes_through_redis_only_once_a_socket_elsewhere_watches(layers, monkeypatch):
    here, there = layers
    turn, published, send = Turn(pk=1, chat=Chat(pk=uuid4(), owner_id=1)), [], hints.send
    monkeypatch.setattr(hints, "send", lambda group, frame: published.append(frame["text"]) or send(group, frame))
    monkeypatch.setattr("skillhub.chat.observing.first_text", lambda _: None)

    async def story():
        near, relay = await join(here, group := watchers(1, turn.chat_id), there), Relay(turn)
        relay.add("Once")
        assert ((await here.receive(near))["text"], published) == ("Once", [])
        far = await join(there, group, here)
        relay.start_over()
        assert (await there.receive(far))["text"] == (await here.receive(near))["text"] == "Once"
        relay.close()

    within_a_minute(story)


def test_a_turn_is_offered_to_other_processes_only_if_this_one_cannot_take_it(layers, monkeypatch, settings):
    here, there = layers
    taken, runner = asyncio.Queue(), Runner()
    monkeypatch.setattr(runner, "_run", taken.put)

    async def story():
        listening = asyncio.create_task(runner.listen())
        while not await there.is_heard_elsewhere(RUNNERS):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        other = await join(there, RUNNERS, here)
        ask_to_run(1)
        assert await taken.get() == 1
        settings.TURNS_A_PROCESS = 0
        ask_to_run(2)
        assert await there.receive(other) == {"type": "run", "turn": 2}
        listening.cancel()

    within_a_minute(story)
