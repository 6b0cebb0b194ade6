from http import HTTPStatus

from django.http import Http404, HttpResponse
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.personal import permissions
from skillhub.personal.models import Kind


@require_POST
def allow(request: UserRequest, kind: str) -> HttpResponse:
    if kind not in Kind.values:
        raise Http404
    permissions.grant(request.user, Kind(kind))
    return HttpResponse(status=HTTPStatus.NO_CONTENT)
