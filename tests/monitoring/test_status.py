import re
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.db import DatabaseError
from django.test import Client
from django.utils import timezone

from skillhub import providers
from skillhub.accounts import actions as accounts
from skillhub.chat import actions as chats
from skillhub.chat import decisions
from skillhub.chat.models import ToolCall
from skillhub.connectors.models import ChatModel
from skillhub.core import metrics
from skillhub.monitoring import heartbeat, readings
from skillhub.monitoring.causes import CAUSES
from skillhub.monitoring.models import Failure, Process
from skillhub.monitoring.status import Status


@pytest.fixture(autouse=True)
def disk(monkeypatch):
    with metrics.saving():  # What earlier tests counted.
        pass
    disk = SimpleNamespace(free=2**35, total=2**36)
    monkeypatch.setattr(heartbeat.shutil, "disk_usage", lambda _: disk)
    return disk


def problems():
    return [each.what for each in Status().problems]


def another(role, age=0, **columns):
    heartbeat.beat()
    row = Process.objects.values().get(pk=heartbeat.this_process.pk)
    seen_at = timezone.now() - timedelta(seconds=age)
    Process.objects.create(**row | {"id": f"{role}{age}", "role": role, "seen_at": seen_at} | columns)


def test_metrics_need_an_administrators_token_with_the_scope(ada, root):
    def status(user, scope):
        token = accounts.create_token(user, scopes=[scope])
        return Client().get("/metrics", headers={"Authorization": f"Bearer {token}"}).status_code

    assert [status(root, "metrics"), status(root, "audit"), status(ada, "metrics")] == [200, 403, 403]
    assert root.client.get("/metrics", headers={"Authorization": ""}).status_code == 401


def test_a_count_is_saved_once_even_if_the_first_try_fails(root, monkeypatch):
    for seconds in (0.1, 0.2, 99):
        metrics.MODEL_WAIT.add('a"\n', seconds=seconds)
    with monkeypatch.context() as broken:
        broken.setattr(heartbeat, "_ADD_TOTAL", "nonsense %s %s")
        with pytest.raises(DatabaseError):
            heartbeat.beat()
        assert root.client.get("/admin/status").status_code == 200
    heartbeat.beat()
    text = root.client.get("/metrics").text
    buckets = dict(re.findall(r'model_first_token_seconds_bucket\{le="(.*?)",model="a\\"\\n"\} (.*)', text))
    assert [buckets[bound] for bound in ("0.025", "0.1", "0.25", "30.0", "+Inf")] == ["0.0", "1.0", "2.0", "2.0", "3.0"]


def test_counting_a_turn_makes_no_query(ada, call, django_capture_on_commit_callbacks, django_assert_num_queries):
    with django_capture_on_commit_callbacks() as callbacks:
        chats.stop(call.turn.chat)
    with django_assert_num_queries(0):
        for callback in [each for each in callbacks if each.__module__ == "skillhub.chat.observing"]:
            callback()
    with metrics.saving() as counts:
        assert counts == {("turns", "stopped"): 1, ("calls", "custom", "cancelled"): 1}


def test_each_problem_is_told_until_it_is_put_right(settings, disk, call, monkeypatch):
    settings.EMBEDDED_WORKER = True
    assert problems() == ["No model is set up."]
    ChatModel.objects.create(name="m")
    assert problems() == []
    monkeypatch.setattr(readings, "queue", lambda: readings.Queue(answers=False))
    settings.EMBEDDED_WORKER = False
    another("worker", age=40)
    assert problems() == ["Redis does not answer.", "No worker is running.", "1 process has gone silent."]
    monkeypatch.setattr(readings, "queue", lambda: readings.Queue(answers=True))
    Process.objects.filter(role="worker").update(seen_at=timezone.now() - timedelta(hours=2))
    heartbeat.purge_old_signs()
    another("worker", version="9", embedding="failed")
    disk.free = 2**20
    decisions.approve_call(call)
    ToolCall.objects.update(queued_at=timezone.now() - timedelta(minutes=5))
    assert [text[:10] for text in problems()] == ["A tool cal", "Only 1.0\xa0M", "The embedd", "The proces"]


def test_failures_are_added_up_by_cause_for_a_day(root):
    long_ago = timezone.now() - timedelta(days=2)
    Failure.objects.create(hour=long_ago, last_at=long_ago, cause="model_key", count=50)
    for _ in range(2):
        metrics.FAILURES.add("model_key")
        page = root.client.get("/admin/status").text
    assert ("Enter a valid key" in page, "2 times" in page) == (True, True)


def test_every_cause_that_a_model_can_fail_with_has_advice():
    source = "".join(path.read_text() for path in Path(providers.__file__).parent.glob("*.py"))
    named = {f"model_{name}" for name in re.findall(r'(?:because\(|    cause = )"(\w+)"', source)}
    assert named == {cause for cause in CAUSES if cause.startswith("model_")}
