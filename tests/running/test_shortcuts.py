import subprocess
import sys
from contextlib import closing

from tests.support.people import Chat, Clerk
from tests.support.processes import eventually

DAYS_PASS = """
import datetime, django
django.setup()
from django.db.models import F
from skillhub.shortcuts.models import Shortcut
Shortcut.objects.update(next_at=F("next_at") - datetime.timedelta(days=400))
"""


def test_runs_that_were_missed_start_once_and_one_waits_for_its_approval(new_hub, environment, model, service):
    """In team mode, both web processes come upon the same due rows as they start."""
    hub = new_hub(environment).start()
    with closing(Clerk(hub)) as clerk:
        ada = clerk.add().add_diary(service)
    body = {"prompt": "/diary add", "schedule": {"repeat": "monthly", "day": 1, "time": "03:17"}}
    ids = [ada.ok("POST", "shortcuts", body | {"name": f"Run {number}"})["id"] for number in range(12)]
    hub.stop()
    settings = hub.environment | {"DJANGO_SETTINGS_MODULE": "skillhub.settings"}
    subprocess.run([sys.executable, "-c", DAYS_PASS], env=settings, check=True)
    model.will_call("create-event", title="Dentist")
    hub.start()

    def told(count):
        return eventually(lambda: len(found := ada.ok("GET", "notifications")["items"]) >= count and found)

    (waiting,) = [each for each in told(12) if "waits for you" in each["text"]]
    chat = Chat(ada, waiting["path"].removeprefix("/chats/"))
    assert service.bodies == []
    chat.approve(chat.read()["calls"][0])
    assert (len(told(13)), service.bodies) == (13, [{"title": "Dentist"}])
    runs = [[run["state"] for run in ada.ok("GET", f"shortcuts/{each}/runs")["items"]] for each in ids]
    assert (runs, "Traceback" in hub.log) == ([["done"]] * 12, False)
