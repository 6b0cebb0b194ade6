from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.contrib import auth, messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.audit.log import record
from skillhub.core.database import release_connection
from skillhub.core.forms import errors_shown_in
from skillhub.people import access, actions
from skillhub.people.export.everything import export
from skillhub.people.forms import AddressConfirmation, PasswordConfirmation


@require_POST
def download(request: UserRequest) -> StreamingHttpResponse:
    record(request.user, "account.exported")
    headers = {
        "Content-Disposition": content_disposition_header(True, f"skillhub-{timezone.now():%Y-%m-%d}.zip"),
        "Content-Encoding": "identity",  # Keeps the gzip middleware off.
    }
    return StreamingHttpResponse(_sent(export(request.user)), content_type="application/zip", headers=headers)


async def _sent(pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Under ASGI, Django reads a plain iterator to its end before it sends anything."""
    while (piece := await sync_to_async(_next)(pieces)) is not None:
        yield piece


def _next(pieces: Iterator[bytes]) -> bytes | None:
    try:
        return next(pieces, None)
    finally:
        release_connection()  # A slow download must not hold one of the pool's.


def delete(request: UserRequest) -> HttpResponse:
    user = request.user
    confirmation = PasswordConfirmation if user.has_usable_password() else AddressConfirmation
    form = confirmation(request.POST or None, person=user)
    if form.is_valid():
        with errors_shown_in(form):
            actions.delete_account(user)
            auth.logout(request)
            messages.success(request, "Your account and your data are deleted.")
            return redirect("accounts:sign-in")
    return render(request, "people/delete.html", {"form": form, "is_last": access.is_last_administrator(user)})
