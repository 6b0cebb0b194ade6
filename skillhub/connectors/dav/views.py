from urllib.parse import urlencode

from django.http import HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from skillhub.accounts.access import UserRequest
from skillhub.core.navigation import next_path


@require_POST
def reconnect(request: UserRequest) -> HttpResponse:
    """For a chat's card."""
    return HttpResponseClientRedirect(f"{reverse('connectors:list')}?{urlencode({'next': next_path(request)})}#dav")
