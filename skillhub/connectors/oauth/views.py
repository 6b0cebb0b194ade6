"""The Connections page, and the administrator's page for each provider."""

from urllib.parse import urlencode

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from skillhub.accounts.access import UserRequest
from skillhub.connectors.oauth import access, actions, consent
from skillhub.connectors.oauth.endpoints import Refusal
from skillhub.connectors.oauth.forms import ClientForm
from skillhub.connectors.oauth.providers import PROVIDERS, Provider
from skillhub.core.guarded import RequestFailed
from skillhub.core.navigation import next_path


def _keeping_next(request: UserRequest, path: str) -> str:
    return f"{path}?{urlencode({'next': after})}" if (after := next_path(request)) else path


@require_GET
def connections(request: UserRequest) -> HttpResponse:
    found = [access.connection(request.user, provider) for provider in PROVIDERS.values()]
    return render(request, "connectors/connections.html", {"connections": found, "next": next_path(request)})


@require_POST
def connect(request: UserRequest, provider: Provider) -> HttpResponse:
    """The page posts each `feature` that is wanted. A chat's card names in `also` what to add to the granted ones."""
    found = access.connection(request.user, provider)
    if not found.is_set_up:
        if request.user.is_admin:
            return HttpResponseClientRedirect(_keeping_next(request, provider.path("setup")))
        raise ValidationError(_("An administrator has yet to set up %(title)s.") % {"title": provider.title})
    scopes = provider.scopes_of(request.POST.getlist("feature"))
    if also := request.GET.getlist("also"):
        scopes |= provider.scopes_of(also) | found.scopes
    after = next_path(request) or reverse("connectors:list")
    # A form's redirect to the provider would break the policy's form-action.
    return HttpResponseClientRedirect(consent.begin(request, provider, scopes, after))


@require_GET
def callback(request: UserRequest, provider: Provider) -> HttpResponse:
    if not (asked := consent.claim(request, provider)):
        text = _("That answer from %(title)s is too old, was already used, or was asked for in another browser.") % {
            "title": provider.title
        }
        messages.error(request, _("%(text)s Nothing has changed.") % {"text": text})
        return HttpResponseRedirect(reverse("connectors:list"))
    try:
        grant = consent.finish(request, provider, asked)
    except RequestFailed as failure:
        if isinstance(failure, Refusal) and failure.code == "access_denied":
            messages.info(
                request, _("Access to %(title)s was not allowed. Nothing has changed.") % {"title": provider.title}
            )
        else:
            messages.error(request, _("Could not connect. %(failure)s") % {"failure": failure})
    else:
        if withheld := provider.in_words(provider.widest(set(asked.scopes) - set(grant.scopes))):
            messages.warning(
                request,
                _("%(account)s is connected. Not granted: %(names)s.")
                % {"account": grant.account, "names": "; ".join(withheld).lower()},
            )
        else:
            messages.success(request, _("%(account)s is connected.") % {"account": grant.account})
    return HttpResponseRedirect(asked.next_path)


@require_POST
def disconnect(request: UserRequest, provider: Provider) -> HttpResponse:
    revocation = actions.disconnect(provider, actor=request.user)
    context = {"connection": access.connection(request.user, provider), "next": next_path(request)}
    return render(request, "connectors/connections.html#connection", context | {"revocation": revocation})


def setup(request: UserRequest, provider: Provider) -> HttpResponse:
    if not request.user.is_admin:
        raise PermissionDenied(_("Only an administrator can set up a connection."))
    form = ClientForm(request.POST if request.method == "POST" else None, provider)
    if form.is_valid():
        actions.save_client(provider, **form.cleaned_data, actor=request.user)
        messages.success(request, _("Saved. Connect a %(title)s account to check it.") % {"title": provider.title})
        return HttpResponseClientRedirect(_keeping_next(request, reverse("connectors:list")))
    if form.is_bound:
        return render(request, "connectors/setup.html#form", {"form": form})
    address = consent.redirect_address(request, provider)
    context = {
        "provider": provider,
        "form": form,
        "refusal": access.connection(request.user, provider).refusal,
        "address": address,
        "warning": provider.redirect_warning(address),
        "has_public_address": bool(settings.PUBLIC_ORIGIN),
        "scopes": provider.spelled([scope for feature in provider.features for scope in feature.scopes]),
    }
    return render(request, "connectors/setup.html", context)
