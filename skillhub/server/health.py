from http import HTTPStatus

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from kombu.exceptions import OperationalError

from skillhub.accounts.models import Instance
from skillhub.core.queue import celery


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


@login_not_required
def healthz(_: HttpRequest) -> JsonResponse:
    if cause := problem():
        return JsonResponse({"status": "unavailable", "detail": cause}, status=HTTPStatus.SERVICE_UNAVAILABLE)
    return JsonResponse({"status": "ok"})
