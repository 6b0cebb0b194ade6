"""Reminders in running processes: once in the page and once as a push, whatever restarts."""

import re
import uuid
from contextlib import closing
from datetime import UTC, datetime, timedelta

from tests.support.people import Clerk, frames_until
from tests.support.processes import eventually
from tests.support.push import PushService


def test_each_rings_once_also_across_a_restart(new_hub):
    with closing(PushService()) as service:
        hub = new_hub({"SKILLHUB_INTERNAL_HOSTS": service.host}).start()
        with closing(Clerk(hub)) as clerk:
            ada = clerk.add()
        phone = service.subscribe(re.search(r'data-key="(.+?)"', ada.pages.get("/notifications/devices").text)[1])
        ada.submit("/notifications/devices/new", **phone.fields)

        def remind(titles):
            due = (datetime.now(UTC) + timedelta(seconds=2)).isoformat(timespec="seconds")
            for title in titles:
                assert ada.submit("/reminders", key=uuid.uuid4(), title=title, due=due).status_code == 302

        with ada.socket(uuid.uuid4()) as socket:
            remind("abcdefgh")
            frames_until(socket, "notified")
        eventually(lambda: len(phone.messages) >= 8)
        remind("z")
        hub.restart()
        eventually(lambda: "Reminder: z" in phone.texts, seconds=90)

        wanted = [f"Reminder: {title}" for title in "abcdefghz"]
        assert sorted(each["text"] for each in ada.ok("GET", "notifications")["items"]) == wanted
        assert (sorted(phone.texts), service.objections) == (wanted, [])
        assert "Traceback" not in hub.log
