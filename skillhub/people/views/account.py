from django.contrib import auth, messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.audit.log import record
from skillhub.core.downloads import streamed
from skillhub.core.forms import errors_shown_in
from skillhub.people import access, actions
from skillhub.people.export.everything import export
from skillhub.people.forms import AddressConfirmation, PasswordConfirmation


@require_POST
def download(request: UserRequest) -> StreamingHttpResponse:
    record(request.user, "account.exported")
    return streamed(export(request.user), f"skillhub-{timezone.now():%Y-%m-%d}.zip", "application/zip")


def delete(request: UserRequest) -> HttpResponse:
    user = request.user
    confirmation = PasswordConfirmation if user.has_usable_password() else AddressConfirmation
    form = confirmation(request.POST or None, person=user)
    if form.is_valid():
        with errors_shown_in(form):
            actions.delete_account(user)
            auth.logout(request)
            messages.success(request, _("Your account and your data are deleted."))
            return redirect("accounts:sign-in")
    return render(request, "people/delete.html", {"form": form, "is_last": access.is_last_administrator(user)})
