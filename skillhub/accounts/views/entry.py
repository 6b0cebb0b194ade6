"""The ways in that need no provider: the first run, a password, a reset link."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts import access, actions, mail, resets, sessions
from skillhub.accounts.access import UserRequest
from skillhub.accounts.forms import AddressForm, NewPasswordForm, SetupForm, SignInForm
from skillhub.accounts.models import User
from skillhub.core.forms import errors_shown_in
from skillhub.core.navigation import next_path


@login_not_required
def setup(request: HttpRequest) -> HttpResponse:
    if request.method == "GET" and not access.needs_administrator():
        return redirect("/")
    form = SetupForm(request.POST or None, initial={"code": request.GET.get("code", "")})
    if form.is_valid():
        with errors_shown_in(form):
            return sessions.start(request, actions.claim_instance(**form.cleaned_data), "setup code")
    return render(request, "accounts/setup.html", {"form": form})


@login_not_required
def sign_in(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect(next_path(request) or "/")
    if not User.objects.exists():
        return redirect("accounts:setup")
    form = SignInForm(request.POST or None)
    if form.is_valid():
        with errors_shown_in(form):
            user = sessions.user_with_password(request, form.cleaned_data["username"], form.cleaned_data["password"])
            return sessions.start(request, user, "password", next_path(request))
    return render(request, "accounts/sign_in.html", {"form": form, "next": next_path(request)})


@require_POST
def sign_out(request: UserRequest) -> HttpResponse:
    sessions.end(request, request.user)
    return redirect("accounts:sign-in")


@login_not_required
def forgot(request: HttpRequest) -> HttpResponse:
    form = AddressForm(request.POST or None) if mail.is_set_up() else None
    if form and form.is_valid():
        with errors_shown_in(form):
            mail.count_request(request, form.cleaned_data["email"])
            resets.mail_link(form.cleaned_data["email"])
            return render(request, "accounts/forgot.html", {"sent_to": form.cleaned_data["email"]})
    return render(request, "accounts/forgot.html", {"form": form})


@login_not_required
def reset(request: HttpRequest) -> HttpResponse:
    """Opening the link uses nothing up: mail scanners open links too."""
    owner, form = resets.user_of(request.GET.get("token", "")), NewPasswordForm(request.POST or None)
    if owner and form.is_valid():
        with errors_shown_in(form):
            resets.reset(owner, form.cleaned_data["password"], is_signed_in=request.user == owner)
            response = sessions.start(request, owner, "reset link", reverse("accounts:account"))
            messages.success(request, _("Your password is set, and your other browsers are signed out."))
            return response
    return render(request, "accounts/reset.html", {"form": form, "owner": owner})
