import shutil
import threading
from http import HTTPStatus

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, connection
from django.http import HttpRequest, JsonResponse
from django.utils.log import log_response
from kombu.exceptions import OperationalError

from skillhub.accounts.models import Instance
from skillhub.core.queue import celery

LEAST_ROOM = 2**20
draining = threading.Event()


def problem() -> str:
    try:
        Instance.objects.exists()
        with celery.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except DatabaseError:
        return "The database does not answer."
    except OperationalError:
        return "Redis does not answer."
    return ""


def _lack_of_room() -> str:
    """PostgreSQL's disk cannot be seen from here."""
    full = connection.vendor == "sqlite" and shutil.disk_usage(settings.DATA_DIR).free < LEAST_ROOM
    return "The disk of the data folder is full." if full else ""


@login_not_required
def healthz(_: HttpRequest) -> JsonResponse:
    if draining.is_set():
        detail = "This process is finishing its running answers, and will then stop."
        reply = JsonResponse({"status": "stopping", "detail": detail}, status=HTTPStatus.SERVICE_UNAVAILABLE)
        log_response("Stopping", response=reply, level="debug")  # Or Django logs each probe as an error.
        return reply
    if cause := _lack_of_room() or problem():
        return JsonResponse({"status": "unavailable", "detail": cause}, status=HTTPStatus.SERVICE_UNAVAILABLE)
    return JsonResponse({"status": "ok"})
