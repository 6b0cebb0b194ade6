"""A link that sets a password is shown once, in the reply that made it. As a notice it would sit in the session."""

from collections.abc import Callable

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from skillhub.accounts.access import UserRequest
from skillhub.accounts.administrators import administrators_only
from skillhub.accounts.models import User
from skillhub.core.errors import Conflict
from skillhub.core.forms import errors_shown_in
from skillhub.core.navigation import site_origin
from skillhub.people import access, actions
from skillhub.people.forms import AddressConfirmation, PersonForm

PAGE_SIZE = 50


@administrators_only
@require_safe
def people(request: UserRequest) -> HttpResponse:
    query, group = request.GET.get("q", ""), request.GET.get("show", "")
    page = Paginator(access.people(query, group), PAGE_SIZE).get_page(request.GET.get("page"))
    template = "people/list.html#results" if request.htmx else "people/list.html"
    return render(request, template, {"page": page, "query": query, "group": group})


@administrators_only
def add(request: UserRequest) -> HttpResponse:
    form = PersonForm(request.POST or None)
    if form.is_valid():
        with errors_shown_in(form):
            user, link = actions.add_person(**form.cleaned_data, actor=request.user)
            return _page(request, user.pk, link=link)
    return render(request, "people/add.html", {"form": form})


@administrators_only
@require_safe
def person(request: UserRequest, person_id: int) -> HttpResponse:
    return _page(request, person_id)


def _page(
    request: UserRequest, person_id: int, link: str = "", form: AddressConfirmation | None = None
) -> HttpResponse:
    user = get_object_or_404(User.objects.select_related("removal"), pk=person_id)
    origin = site_origin(request)
    context = {"person": user, "link": link and origin + link, "form": form or AddressConfirmation(person=user)}
    return render(request, "people/person.html", context | {"is_last": access.is_last_administrator(user)})


def _about_a_person(view: Callable[[UserRequest, User], HttpResponse]) -> Callable[..., HttpResponse]:
    @administrators_only
    @require_POST
    def posted(request: UserRequest, person_id: int) -> HttpResponse:
        try:
            return view(request, get_object_or_404(User, pk=person_id))
        except Conflict as conflict:
            messages.error(request, str(conflict))
            return redirect("people:person", person_id)

    return posted


@_about_a_person
def set_role(request: UserRequest, user: User) -> HttpResponse:
    is_admin = "admin" in request.POST
    actions.set_administrator(user, is_admin, actor=request.user)
    text = _("%(email)s is now an administrator.") if is_admin else _("%(email)s is no longer an administrator.")
    messages.success(request, text % {"email": user.email})
    return redirect("/") if user == request.user and not is_admin else redirect("people:person", user.pk)


@_about_a_person
def reset(request: UserRequest, user: User) -> HttpResponse:
    return _page(request, user.pk, link=actions.reset_link(user, actor=request.user))


@_about_a_person
def remove(request: UserRequest, user: User) -> HttpResponse:
    kept = actions.remove(user, actor=request.user)
    messages.success(request, _("Removed %(email)s.") % {"email": user.email})
    if kept:
        messages.error(
            request,
            _(
                "Skillhub forgot their connections, but %(count)s could not be withdrawn at the service. They can do "
                "that in their account there."
            )
            % {"count": kept},
        )
    return redirect("people:person", user.pk)


@_about_a_person
def let_back_in(request: UserRequest, user: User) -> HttpResponse:
    return _page(request, user.pk, link=actions.let_back_in(user, actor=request.user))


@_about_a_person
def erase(request: UserRequest, user: User) -> HttpResponse:
    form = AddressConfirmation(request.POST, person=user)
    if not form.is_valid():
        return _page(request, user.pk, form=form)
    actions.erase(user, actor=request.user)
    messages.success(request, _("They are erased, with all their data."))
    return redirect("people:list")
