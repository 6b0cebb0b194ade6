"""The administrator's pages for providers and sign-up."""

import re

from django.conf import settings
from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from skillhub.accounts import mail
from skillhub.accounts.access import UserRequest
from skillhub.connectors.oauth.providers import PROVIDERS as SERVICES
from skillhub.core.forms import errors_shown_in
from skillhub.core.undo import refusal_shown
from skillhub.signin import admission, providers, visits
from skillhub.signin.forms import OpenSignUpForm, ProviderForm
from skillhub.signin.models import Provider


def overview(request: UserRequest) -> HttpResponse:
    providers.check_administrator(request.user)
    door = admission.door()
    initial = {"is_open": door.is_open, "domains": ", ".join(door.domains)}
    form = OpenSignUpForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        providers.set_sign_up(**form.cleaned_data, actor=request.user)
        messages.success(
            request, _("Sign-up is open.") if form.cleaned_data["is_open"] else _("Sign-up is by invitation.")
        )
        return redirect("signin:admin")
    found = Provider.objects.annotate(linked=Count("identities")).order_by("title")
    addable = providers.BRANDS | {providers.free_name(): "OpenID Connect"}
    context = {
        "form": form,
        "providers": found,
        "addable": {name: title for name, title in addable.items() if name not in [each.name for each in found]},
        "sender": settings.DEFAULT_FROM_EMAIL if mail.is_set_up() else "",
    }
    return render(request, "signin/admin.html", context)


def edit(request: UserRequest, provider_name: str) -> HttpResponse:
    providers.check_administrator(request.user)
    if not re.fullmatch(providers.NAMES, provider_name):
        raise Http404
    stored = Provider.objects.filter(name=provider_name).first()
    provider = stored or Provider(name=provider_name, title=providers.BRANDS.get(provider_name, ""))
    form = ProviderForm(request.POST if request.method == "POST" else None, provider)
    if form.is_valid():
        with errors_shown_in(form):
            issuer = form.cleaned_data.pop("issuer", "")
            for name, value in form.cleaned_data.items():
                setattr(provider, name, value)
            providers.save(provider, issuer, actor=request.user)
            saved = _("%(provider)s is saved.") % {"provider": provider.title}
            advice = _("To try it, link it on your Account page.")
            messages.success(request, f"{saved} {advice}" if provider.is_on else saved)
            return HttpResponseClientRedirect(reverse("signin:admin"))
    if form.is_bound:
        return render(request, "signin/provider.html#form", {"form": form})
    address, service = visits.redirect_address(request, provider_name), SERVICES.get(provider_name)
    context = {
        "form": form,
        "provider": provider,
        "can_remove": stored and not stored.identities.exists(),
        "address": address,
        "service": service,
        "warning": service and service.redirect_warning(address),
        "has_public_address": bool(settings.PUBLIC_ORIGIN),
    }
    return render(request, "signin/provider.html", context)


@require_POST
def remove(request: UserRequest, provider_name: str) -> HttpResponse:
    providers.check_administrator(request.user)
    with refusal_shown(request):
        providers.remove(get_object_or_404(Provider, name=provider_name), actor=request.user)
    return redirect("signin:admin")
