"""Signing up, and signing in or linking through a provider."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from skillhub.accounts import limits, mail, sessions
from skillhub.accounts.access import UserRequest
from skillhub.accounts.forms import AddressForm
from skillhub.accounts.models import User
from skillhub.audit import log
from skillhub.core.errors import text_of
from skillhub.core.forms import errors_shown_in
from skillhub.core.undo import refusal_shown
from skillhub.signin import admission, identities, proofs, visits
from skillhub.signin.admission import Door
from skillhub.signin.forms import SignUpForm
from skillhub.signin.models import Provider, Visit


def _after_signing_up(door: Door) -> str:
    return reverse("teams:members", args=[door.invitation.team_id]) if door.invitation else ""


def _ask_for_proof(request: HttpRequest, door: Door, context: dict[str, object]) -> HttpResponse:
    form = AddressForm(request.POST or None, initial={"email": door.address})
    if form.is_valid():
        with errors_shown_in(form):
            email = form.cleaned_data["email"].lower()
            mail.count_request(request, email)
            proofs.mail_link(email, door)
            return render(request, "signin/sign_up.html", context | {"sent_to": email})
    return render(request, "signin/sign_up.html", context | {"form": form, "needs_proof": True})


@login_not_required
def sign_up(request: HttpRequest) -> HttpResponse:
    door = admission.door(request.GET.get("invitation", ""))
    next_path = reverse("teams:invitation", args=[door.token]) if door.invitation else ""
    if request.user.is_authenticated:
        return redirect(next_path or "/")
    proven = proofs.address_in(request.GET.get("proof", ""))
    context = {"door": door, "next": next_path, "proven": proven}
    try:
        door.check_open()
    except ValidationError as error:
        return render(request, "signin/sign_up.html", context | {"refusal": error.message})
    if not proven and mail.is_set_up():
        return _ask_for_proof(request, door, context)
    if not proven and door.domains:  # Only a provider can verify an address.
        return render(request, "signin/sign_up.html", context)
    form = SignUpForm(request.POST or None, proven or door.address)
    if form.is_valid():
        with errors_shown_in(form):
            limits.spend(
                [limits.Limit(f"sign-ups {limits.client_of(request)}", 60, 60)],
                _("Too many sign-ups from your network."),
            )
            user = admission.sign_up(**form.cleaned_data, through=door, was_mailed=bool(proven))
            return sessions.start(request, user, "password", _after_signing_up(door))
    return render(request, "signin/sign_up.html", context | {"form": form})


@login_not_required
@require_POST
def begin(request: HttpRequest, provider_name: str) -> HttpResponse:
    provider = get_object_or_404(Provider, name=provider_name, is_on=True)
    return HttpResponseClientRedirect(visits.begin(request, provider))  # A form's redirect would break form-action.


def _arrive(request: HttpRequest, visit: Visit) -> HttpResponse:
    provider, person = visit.provider, visits.finish(request, visit)
    if isinstance(request.user, User):
        identities.link(provider, person, actor=request.user)
        messages.success(request, _("You can now sign in with %(provider)s.") % {"provider": provider.title})
        return redirect("accounts:account")
    if user := identities.known_user(provider, person):
        return sessions.start(request, user, provider.title, visit.next_path)
    door = admission.door(visit.invitation)
    user = identities.sign_up(provider, person, door)
    return sessions.start(request, user, provider.title, _after_signing_up(door) or visit.next_path)


@login_not_required
@require_GET
def callback(request: HttpRequest, provider_name: str) -> HttpResponse:
    provider = get_object_or_404(Provider, name=provider_name, is_on=True)
    back = reverse("accounts:account" if request.user.is_authenticated else "accounts:sign-in")
    problem = _("That answer is too old, was already used, or was asked for in another browser.")
    if visit := visits.claim(request, provider):
        try:
            return _arrive(request, visit)
        except ValidationError as error:
            problem = text_of(error)
        log.record(visit.user, "account.sign_in_failed", provider.title, outcome="failed")
        if visit.invitation:
            back = reverse("signin:sign-up", query={"invitation": visit.invitation})
        elif visit.next_path:
            back = reverse("accounts:sign-in", query={"next": visit.next_path})
    return render(request, "signin/failed.html", {"provider": provider, "problem": problem, "back": back})


@require_POST
def unlink(request: UserRequest, identity_id: int) -> HttpResponse:
    identity = get_object_or_404(request.user.identities, pk=identity_id)
    with refusal_shown(request):
        identities.unlink(identity)
        messages.success(
            request, _("That %(provider)s account no longer signs in as you.") % {"provider": identity.provider.title}
        )
    return redirect("accounts:account")
