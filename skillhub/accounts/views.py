from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from skillhub.accounts import access, actions
from skillhub.accounts.access import UserRequest
from skillhub.accounts.forms import SetupForm, SignInForm
from skillhub.accounts.models import User
from skillhub.core.forms import errors_shown_in

_sign_in = LoginView.as_view(
    form_class=SignInForm, template_name="accounts/sign_in.html", redirect_authenticated_user=True
)


@login_not_required
def setup(request: HttpRequest) -> HttpResponse:
    if request.method == "GET" and not access.needs_administrator():
        return redirect("/")
    form = SetupForm(request.POST or None, initial={"code": request.GET.get("code", "")})
    if form.is_valid():
        with errors_shown_in(form):
            auth.login(request, actions.claim_instance(**form.cleaned_data))
            return redirect("/")
    return render(request, "accounts/setup.html", {"form": form})


@login_not_required
def sign_in(request: HttpRequest) -> HttpResponseBase:
    return _sign_in(request) if User.objects.exists() else redirect("accounts:setup")


@require_POST
def sign_out(request: UserRequest) -> HttpResponse:
    user = request.user
    auth.logout(request)
    actions.recheck_sockets(user)
    return redirect("accounts:sign-in")


def account(request: UserRequest) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)
    del form.fields["old_password"].widget.attrs["autofocus"]
    form.fields["new_password1"].help_text = "At least 8 characters."
    form.fields["new_password2"].help_text = ""
    if form.is_valid():
        auth.update_session_auth_hash(request, form.save())
        actions.recheck_sockets(request.user)
        messages.success(request, "Your password is changed, and your other browsers are signed out.")
        return redirect("accounts:account")
    return render(request, "accounts/account.html", {"form": form})


@require_POST
def create_token(request: UserRequest) -> HttpResponse:
    return render(request, "accounts/account.html#tokens", {"new_token": actions.create_token(request.user)})


@require_POST
def revoke_token(request: UserRequest, token_id: int) -> HttpResponse:
    actions.revoke_token(get_object_or_404(request.user.tokens, pk=token_id))
    return render(request, "accounts/account.html#tokens")
