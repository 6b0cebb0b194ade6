"""The pieces that share a process out, by themselves."""

import asyncio
import threading
import time
from concurrent.futures import wait
from contextlib import contextmanager

import pytest
from channels.layers import channel_layers

from skillhub.core import rates, shares
from skillhub.core.layer import MAX_HINTS, LocalLayer
from skillhub.core.redis_layer import RedisLayer
from tests.support.processes import free_port


@contextmanager
def working_for(who):
    token = shares.caller.set(who)
    yield
    shares.caller.reset(token)


def test_a_flood_of_jobs_leaves_a_thread_for_others_and_keeps_its_order():
    pool, gate, done = shares.SharedPool(1, "test"), threading.Event(), []
    with working_for("ada"):
        flood = [pool.submit(lambda n=n: gate.wait(30) and done.append(n)) for n in range(100)]
        failing, last = pool.submit(lambda: 1 / 0), pool.submit(lambda: "last")
    with working_for("bo"):
        assert pool.submit(lambda: list(done)).result(30) == []
    assert flood[50].cancel()
    gate.set()
    assert (last.result(30), type(failing.exception())) == ("last", ZeroDivisionError)
    assert done == [n for n in range(100) if n != 50]


def test_callers_take_turns_and_upkeep_goes_first():
    pool, gate, done = shares.SharedPool(1, "test"), threading.Event(), []
    with working_for("a long job"):
        pool.submit(lambda: gate.wait(30))
    with working_for("a short job"):
        pool.submit((go := threading.Event()).wait)
    jobs = []
    for who in ("ada", "ada", "ada", "bo", "bo", ""):
        with working_for(who):
            jobs.append(pool.submit(lambda who=who: done.append(who)))
    go.set()
    wait(jobs, 30)
    gate.set()
    assert done == ["", "ada", "bo", "ada", "bo", "ada"]


@pytest.mark.parametrize("redis", ["none", "away"])
def test_a_process_counts_alone_and_starts_again_on_the_minute(monkeypatch, redis):
    counter = rates.Rates("" if redis == "none" else f"redis://127.0.0.1:{free_port()}")

    async def waits():
        for now in (6000, 6001, 6015.5, 6060):
            monkeypatch.setattr(rates.time, "time", lambda now=now: now)
            yield await counter.spend("ada", 2)

    async def all_waits():
        return [each async for each in waits()]

    assert asyncio.run(all_waits()) == [0, 0, 45, 0]


def test_a_channel_that_nobody_reads_is_bounded_and_then_forgotten(request, mode):
    if mode == "team":
        layer = RedisLayer(hosts=[request.getfixturevalue("team_services").new_environment()["REDIS_URL"]])
    else:
        layer = LocalLayer()

    async def fill():
        unread, marker = await layer.new_channel(), await layer.new_channel()
        for _ in range(MAX_HINTS + 100):
            await layer.send(unread, {"type": "text"})
        await layer.send(marker, {"type": "end"})
        await layer.receive(marker)
        queues = layer.channels if mode == "team" else layer.queues
        assert queues[unread].qsize() == MAX_HINTS
        await layer.forget(unread)
        assert unread not in queues

    asyncio.run(fill())


def test_a_socket_that_stays_open_for_weeks_stays_in_its_group(monkeypatch):
    """Channels' stock layers drop a member after a day, and tell nobody."""
    layer, now = channel_layers.make_backend("default"), time.time

    async def hear_later():
        await layer.group_add("chat", channel := await layer.new_channel())
        monkeypatch.setattr(time, "time", lambda: now() + 30 * 86400)
        heard = asyncio.ensure_future(layer.receive(channel))
        while not heard.done():  # Redis may not have seen the subscription yet.
            await layer.group_send("chat", {"type": "text"})
            await asyncio.wait([heard], timeout=0.1)
        return heard.result()

    assert asyncio.run(asyncio.wait_for(hear_later(), 20)) == {"type": "text"}
