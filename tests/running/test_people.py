"""Removing and erasing people on a running instance. In team mode, another process holds their socket."""

import io
import re
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest
from websockets.exceptions import ConnectionClosed

from tests.running.test_confirmations import at_once
from tests.support.marks import PRIVATE, PUBLISHED, dump_of, traces
from tests.support.people import Clerk, frames_until, states
from tests.support.processes import PASSWORD


@pytest.fixture
def own_clerk(new_hub, environment):
    """For a test that changes the whole instance."""
    with closing(Clerk(new_hub(environment).start())) as clerk:
        yield clerk
    assert "Traceback" not in clerk.hub.log


def run_in(hub, code):
    start = "import django; django.setup(); from skillhub.accounts.models import User\n"
    environment = hub.environment | {"DJANGO_SETTINGS_MODULE": "skillhub.settings"}
    subprocess.check_call([sys.executable, "-c", start + code], env=environment)


def page_of(admin, person):
    return re.search(r"/admin/people/\d+", admin.pages.get("/admin/people", params={"q": person.email}).text)[0]


def closing_code(socket):
    """Well before the socket's own check, which comes every 15 seconds."""
    with pytest.raises(ConnectionClosed) as closed:
        list(iter(lambda: socket.recv(timeout=5), None))
    return closed.value.rcvd.code


def test_removal_ends_sockets_tokens_answers_and_calls_at_once(clerk, ada, model, service):
    admin, waiting, writing = clerk.add(is_admin=True), ada.chat(), ada.chat()
    person = page_of(admin, ada)
    model.will_call("create-event", title="Dentist")
    state = waiting.send("Put the dentist in my calendar")
    assert states(state) == ["pending"]
    model.will_say("Once upon", model.gate(), " a time")
    with ada.socket(waiting.id) as first, ada.socket(writing.id) as second:
        writing.start("Tell a story")
        frames_until(second, "Once upon")
        assert admin.submit(f"{person}/remove").status_code == 302
        assert [closing_code(first), closing_code(second)] == [4401, 4401]
    assert [waiting.decide(state["calls"][0]).status_code for _ in ada.hub.urls] == [401] * len(ada.hub.urls)
    assert ada.pages.get("/account").status_code == 302

    assert admin.submit(f"{person}/restore").status_code == 200
    assert ada.api("GET", "skills").status_code == 401
    ada.http.headers["Authorization"] = f"Bearer {ada.hub.run('token', ada.email).stdout.strip()}"
    assert waiting.decide(state["calls"][0]).status_code == 409
    assert (states(waiting.read()), service.received) == (["cancelled"], [])
    assert writing.settled()["messages"][-1]["text"] == "Once upon"


def test_nothing_of_a_deleted_account_is_in_the_database(own_clerk, model):
    ada, bo, hub = own_clerk.add(), own_clerk.add(), own_clerk.hub
    people = f"*(User.objects.get(email=each) for each in {[ada.email, bo.email]})"
    run_in(hub, f"from tests.support.planting import plant; plant({people})")
    with zipfile.ZipFile(io.BytesIO(ada.submit("/account/export").content)) as archive:
        assert (archive.testzip(), archive.read(f"files/Notes/{PRIVATE}path.txt")) == (None, f"{PRIVATE}file".encode())
    model.reset()
    model.will_say(f"{PRIVATE}writing", model.gate())
    with ada.socket((chat := ada.chat()).id) as socket:
        chat.start("Go on")
        frames_until(socket, f"{PRIVATE}writing")
        assert len(traces(dump_of(hub), PRIVATE)) > 30
        assert ada.submit("/account/delete", password=PASSWORD).status_code == 302
    dump = dump_of(hub)
    assert traces(dump, PRIVATE) + traces(dump, ada.email) == []
    assert all(PUBLISHED + kind in dump for kind in ("team", "skill", "note", "comment", "slot"))


def test_the_tidy_erases_old_chats_but_not_one_that_waits(clerk, ada, model):
    admin, old, waiting = clerk.add(is_admin=True), ada.chat(), ada.chat()
    old.send("Hello")
    model.will_call("create-event", title="Dentist")
    waiting.send("Put the dentist in my calendar")
    admin.submit("/admin/data", days=30)
    age = f"User.objects.get(email={ada.email!r}).chat_set.update(used_at='2001-01-01T00:00Z')"
    run_in(clerk.hub, f"{age}; from skillhub.people.tidy import purge_personal_data; purge_personal_data()")
    admin.submit("/admin/data", days="")
    assert [ada.api("GET", f"chats/{chat.id}").status_code for chat in (old, waiting)] == [404, 200]


def test_administrators_who_put_each_other_out_at_once_leave_one(own_clerk):
    left = own_clerk.add(is_admin=True)
    for action in ["role", "remove", "own role"] * 2:
        pair = left, own_clerk.add(is_admin=True)
        pages = [page_of(each, each) for each in pair]
        pair[1].pages.base_url = own_clerk.hub.urls[-1]
        targets = pages if action.startswith("own") else pages[::-1]
        paths = [f"{target}/{action.split()[-1]}" for target in targets]
        at_once(*(lambda who=who, path=path: who.submit(path) for who, path in zip(pair, paths, strict=True)))
        [left] = [each for each in pair if each.pages.get("/admin/people").status_code == 200]
