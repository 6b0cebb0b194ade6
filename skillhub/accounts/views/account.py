"""The Account page."""

from django.contrib import auth, messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts import actions, locale
from skillhub.accounts.access import UserRequest
from skillhub.accounts.forms import ChangePasswordForm, LocaleForm, NameForm, TokenForm
from skillhub.accounts.sessions import browser_of
from skillhub.core.forms import errors_shown_in


def _page(request: UserRequest, part: str = "", **given: object) -> HttpResponse:
    user = request.user
    chosen = {name: getattr(user, name) for name in LocaleForm.base_fields if getattr(user, f"{name}_is_chosen")}
    context = {
        "locale_form": LocaleForm(initial=chosen),
        "name_form": NameForm(initial={"name": request.user.name}),
        "password_form": ChangePasswordForm(None, request.user),
        "token_form": TokenForm(),
        "tokens": request.user.tokens.order_by("pk"),
    }
    return render(request, f"accounts/account.html{part}", context | given)


def account(request: UserRequest) -> HttpResponse:
    form = ChangePasswordForm(request.POST or None, request.user)
    if form.is_valid():
        with errors_shown_in(form):
            actions.change_password(request.user, form.cleaned_data["password"], browser=browser_of(request))
            auth.update_session_auth_hash(request, request.user)
            messages.success(request, _("Your password is changed, and your other browsers are signed out."))
            return redirect("accounts:account")
    return _page(request, password_form=form)


@require_POST
def rename(request: UserRequest) -> HttpResponse:
    form = NameForm(request.POST)
    if not form.is_valid():
        return _page(request, name_form=form)
    actions.rename(request.user, form.cleaned_data["name"])
    messages.success(request, _("Your name is saved."))
    return redirect("accounts:account")


@require_POST
def set_locale(request: UserRequest) -> HttpResponse:
    form = LocaleForm(request.POST)
    if not form.is_valid():
        return _page(request, locale_form=form)
    locale.choose(request.user, **form.cleaned_data)
    with locale.speaking_to(request.user):
        messages.success(request, _("Your language and time zone are saved."))
    return redirect("accounts:account")


@require_POST
def create_token(request: UserRequest) -> HttpResponse:
    form = TokenForm(request.POST)
    if not form.is_valid():
        return _page(request, "#tokens", token_form=form)
    return _page(request, "#tokens", new_token=actions.create_token(request.user, **form.cleaned_data))


@require_POST
def revoke_token(request: UserRequest, token_id: int) -> HttpResponse:
    actions.revoke_token(get_object_or_404(request.user.tokens, pk=token_id))
    return _page(request, "#token_list")
