"""Gets each notification to its user's devices. A row waits until the push service has taken it."""

from datetime import timedelta
from http import HTTPStatus

import orjson
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from skillhub.accounts.models import Notification
from skillhub.connectors.clients.session import retry_after
from skillhub.core import dialing, guarded
from skillhub.core.database import release_connection
from skillhub.core.queue import enqueue_on_commit
from skillhub.teams import blocks
from skillhub.webapp import protocol
from skillhub.webapp.models import Device, Push

TIME_TO_LIVE = timedelta(days=1)
LEASE = timedelta(seconds=3 * protocol.SECONDS)
FIRST_PAUSE, LONGEST_PAUSE = 5, 3600


def queue(notifications: list[Notification]) -> None:
    by_user = {each.user_id: each for each in notifications}
    # Locked, or a device that is removed meanwhile would fail the change that is being announced.
    devices = Device.objects.select_for_update(no_key=True).filter(user__in=by_user).order_by("pk")
    pushes = [Push(device_id=pk, notification=by_user[user]) for pk, user in devices.values_list("pk", "user")]
    for push in Push.objects.bulk_create(pushes):
        enqueue_on_commit("send_push", push.pk)


def sweep_pushes() -> None:
    for push_id in Push.objects.filter(due_at__lte=timezone.now()).values_list("pk", flat=True)[:500]:
        enqueue_on_commit("send_push", push_id)


def send(push_id: int) -> None:
    row, now = Push.objects.filter(pk=push_id), timezone.now()
    if not row.filter(Q(tries=0) | Q(due_at__lte=now)).update(tries=F("tries") + 1, due_at=now + LEASE):
        return
    if not (push := row.select_related("device__user", "notification").first()):
        return
    left = int((push.notification.created_at + TIME_TO_LIVE - now).total_seconds())
    is_wanted = left > 0 and push.device.user.is_active and not (push.tries > 1 and push.notification.read)
    pause = _attempt(push, left) if is_wanted else None
    if pause is None or pause >= left:
        row.delete()
    else:
        row.update(due_at=timezone.now() + timedelta(seconds=pause))


def _attempt(push: Push, seconds_to_live: int) -> float | None:
    """How long to wait before the next try, if there is to be one."""
    device, notification = Device.objects.filter(pk=push.device_id), push.notification
    path = reverse("teams:notification", args=[notification.pk])
    message = orjson.dumps({"id": notification.pk, "text": notification.text, "path": path})
    headers, blocked = protocol.headers_for(push.device, seconds_to_live), blocks.for_user(push.device.user)
    pause = min(FIRST_PAUSE * 3 ** (push.tries - 1), LONGEST_PAUSE)
    release_connection()
    try:
        with dialing.refusing(blocked.host):
            response = protocol.post(push.device, headers, message)
    except guarded.RequestFailed as error:
        device.update(problem=str(error)[:500])
        # One that did arrive is shown once all the same: the browser knows it by its id.
        return None if isinstance(error, guarded.AddressRefused) else pause
    if response.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        device.delete()
    elif response.status < HTTPStatus.MULTIPLE_CHOICES:
        device.update(reached_at=timezone.now(), problem="")
    else:
        device.update(problem=f"HTTP {response.status}")
        if response.status == HTTPStatus.TOO_MANY_REQUESTS or response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            return float(max(pause, retry_after(response)))
    return None
