import asyncio

from skillhub.server.feed_door import AT_ONCE, with_feed_door

START = {"type": "http.response.start", "status": 200, "headers": []}


async def whole():
    return {"type": "http.request"}


async def ignored(_):
    pass


async def never(*_):
    await asyncio.Event().wait()


def request(door, path, receive=whole, send=ignored):
    return asyncio.ensure_future(door({"path": path, "headers": []}, receive, send))


def test_a_burst_of_downloads_takes_turns_and_holds_up_nothing_else():
    inside = []

    async def application(scope, receive, _):
        await receive()  # As Django does, before it starts a thread.
        inside.append(scope["path"])
        await never()

    async def burst():
        door = with_feed_door(application)
        for path in ["/feed-files/skill.zip"] * 100 + ["/feed/skf_1/mcp", "/library"]:
            request(door, path)
        await asyncio.sleep(0)
        return list(inside)

    assert asyncio.run(burst()) == ["/feed-files/skill.zip"] * AT_ONCE + ["/feed/mcp", "/library"]


def test_neither_a_slow_client_nor_one_that_left_keeps_its_turn():
    async def application(_, receive, send):
        if (await receive())["type"] == "http.request":
            await send(START)

    async def left():
        return {"type": "http.disconnect"}

    async def crowd():
        door = with_feed_door(application)
        for manner in [{"receive": never}, {"send": never}, {"receive": left}] * AT_ONCE:
            request(door, "/feed/mcp", **manner)
        sent = asyncio.Queue()
        await asyncio.wait_for(request(door, "/feed/mcp", send=sent.put), 5)
        return sent.get_nowait()

    assert asyncio.run(crowd())["headers"] == [(b"referrer-policy", b"no-referrer")]
