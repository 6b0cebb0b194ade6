"""The DAV section of the Connections page. Each view gives the section back."""

from urllib.parse import urlencode

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect

from skillhub.accounts.access import UserRequest
from skillhub.connectors.dav import actions, section
from skillhub.connectors.dav.forms import ChoiceForm, LoginForm
from skillhub.connectors.dav.presets import PRESETS
from skillhub.core.forms import errors_shown_in
from skillhub.core.navigation import next_path


def _section(request: UserRequest, notice: str = "", form: LoginForm | None = None) -> HttpResponse:
    context = section.context(request.user, next_path(request), form)
    return render(request, "dav/section.html", context | {"notice": notice})


@require_http_methods(["GET", "POST"])
def connect(request: UserRequest) -> HttpResponse:
    """A GET gives the form for another preset."""
    preset, before = (request.POST or request.GET).get("preset", ""), section.account_of(request.user)
    form = LoginForm(request.POST or None, preset if preset in PRESETS else "other", before)
    if form.is_valid():
        with errors_shown_in(form):
            actions.connect(form.preset_name, form.login(), actor=request.user)
            if before and (after := next_path(request)):
                return HttpResponseClientRedirect(after)
            return _section(request, _("Connected. Choose below what to keep there."))
    return _section(request, form=form)


@require_POST
def choose(request: UserRequest) -> HttpResponse:
    account = section.account_of(request.user)
    if not account or not (form := ChoiceForm(request.POST, account)).is_valid():
        raise ValidationError(_("That collection is no longer listed. Reload the page."))
    actions.choose(form.cleaned_data, actor=request.user)
    return _section(request, _("Saved."))


@require_POST
def disconnect(request: UserRequest) -> HttpResponse:
    actions.disconnect(actor=request.user)
    notice = _("Disconnected, and the password is deleted. Your data stays on the server. Revoke the password there.")
    return _section(request, notice)


@require_POST
def reconnect(request: UserRequest) -> HttpResponse:
    """For a chat's card."""
    return HttpResponseClientRedirect(f"{reverse('connectors:list')}?{urlencode({'next': next_path(request)})}#dav")
