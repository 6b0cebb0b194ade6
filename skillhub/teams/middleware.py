from django.http import HttpRequest, HttpResponse

from skillhub.accounts.models import User
from skillhub.core import dialing
from skillhub.core.database import release_connection
from skillhub.core.middleware import Handler
from skillhub.teams import blocks


def host_blocks(get_response: Handler) -> Handler:
    """What a request fetches for its user obeys their blocks, which are read only when something is dialled."""

    def middleware(request: HttpRequest) -> HttpResponse:
        with dialing.refusing_lazily(lambda: _blocks(request).host):
            return get_response(request)

    return middleware


def _blocks(request: HttpRequest) -> blocks.Blocks:
    user = getattr(request, "auth", request.user)  # The API's caller is known by a token.
    found = blocks.for_user(user) if isinstance(user, User) else blocks.Blocks()
    release_connection()  # A wait on the network comes next.
    return found
