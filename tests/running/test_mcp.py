"""Two web processes and a worker that share nothing but the database and the queue."""

import re
from contextlib import closing
from urllib.parse import urlsplit

import httpx
import pytest

from tests.support.mcp_server import Tracker
from tests.support.people import Clerk, states


def sign_in(ada, server):
    """Begins on one web process, and ends on the other."""
    consent = httpx.get(ada.submit(f"{server}/sign-in").headers["HX-Redirect"], verify=False, timeout=30).headers[
        "location"
    ]
    back = urlsplit(httpx.get(f"{consent}&answer=Allow", verify=False, timeout=30).headers["location"])
    assert ada.pages.get(f"{ada.hub.urls[1]}{back.path}?{back.query}").status_code == 302


@pytest.mark.parametrize("mode", ["team"])
def test_a_sign_in_and_its_refresh_hold_across_processes(new_hub, model):
    with closing(Tracker(oauth=True, old=True, stateless=False, json_replies=False)) as tracker:
        hub = new_hub({"SKILLHUB_MODEL_URL": model.url, "SKILLHUB_INTERNAL_HOSTS": tracker.host}).start()
        with closing(Clerk(hub)) as clerk:
            ada = clerk.add()
        tracker.list_also("nul\0", description="nul\0")
        server = ada.submit("/tools/mcp/new", name="Tracker", url=tracker.url).headers["location"]
        sign_in(ada, server)
        ada.submit(f"{server}/accept", tools=re.search(r'name="tools" value="(.*?)"', ada.pages.get(server).text)[1])
        skill = ada.add_skill("---\nname: Issues\nallowed-tools: [tracker_create_issue, tracker_nul]\n---\nFile them.")
        chat = ada.chat(skills=[skill])

        model.will_call_all(*(("tracker_create_issue", {"title": title}) for title in "ABC"))
        calls = chat.send("File three")["calls"]
        tracker.accounts.access.clear()
        for call in calls:
            chat.decide(call)
        ada.submit(f"{server}/refresh")  # A web process wants the token at the same moment as the worker.
        assert states(chat.when(lambda state: state["status"] == "idle")) == ["done"] * 3
        assert (sorted(tracker.created), tracker.accounts.refreshes) == (["A", "B", "C"], 1)

        tracker.accounts.withdraw()
        model.will_call("tracker_create_issue", title="D")
        chat.decide(chat.send("One more")["calls"][-1])
        chat.when(lambda state: state["status"] == "waiting" and states(state)[-1] == "pending")
        sign_in(ada, server)
        assert chat.decide(chat.read()["calls"][-1]).status_code == 200  # After any wait, a risky call asks again.
        assert states(chat.when(lambda state: state["status"] == "idle")) == ["done"] * 4
        assert tracker.created[3:] == ["D"]

        everything = f"{hub.log} {model.requests} {chat.read()}"
        assert [token for token in tracker.accounts.issued if token in everything] == []
        assert "Traceback" not in hub.log
