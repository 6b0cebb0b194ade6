from typing import Any
from uuid import UUID, uuid4

from django.db.models import OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from skillhub.accounts.access import UserRequest
from skillhub.chat.access import own_turns
from skillhub.core.forms import errors_shown_in
from skillhub.core.navigation import site_origin
from skillhub.core.text import whole_number
from skillhub.core.undo import offer_undo, refusal_shown
from skillhub.shortcuts import access, actions, forms, progress, running
from skillhub.shortcuts.models import Cause, Run, Shortcut, State

_FORM_METHODS = ["GET", "HEAD", "POST"]


def _shortcut(request: UserRequest, shortcut_id: UUID) -> Shortcut:
    return get_object_or_404(access.own_shortcuts(request.user), pk=shortcut_id)


@require_safe
def shortcut_list(request: UserRequest) -> HttpResponse:
    progress.catch_up(Run.objects.filter(shortcut__owner=request.user))
    last = Run.objects.filter(shortcut=OuterRef("pk")).exclude(state=State.SKIPPED).values("pk")[:1]
    shortcuts = list(access.own_shortcuts(request.user).annotate(last_run=Subquery(last)))
    runs = Run.objects.in_bulk([each.last_run for each in shortcuts if each.last_run])
    rows = [(each, runs.get(each.last_run)) for each in shortcuts]
    return render(request, "shortcuts/list.html", {"rows": rows, "request_id": uuid4()})


@require_safe
def show(request: UserRequest, shortcut_id: UUID) -> HttpResponse:
    return _page(request, "show", _shortcut(request, shortcut_id))


def _page(request: UserRequest, name: str, shortcut: Shortcut, form: forms.RunForm | None = None) -> HttpResponse:
    progress.catch_up(shortcut.runs.all())
    origin = site_origin(request)
    context = {
        "shortcut": shortcut,
        "form": form or forms.RunForm(initial={"request_id": uuid4(), "input": shortcut.default_input}),
        "runs": shortcut.runs.select_related("chat"),
        "link": origin + reverse("shortcuts:run", args=[shortcut.pk]) + "?input=" * shortcut.takes_input,
        "endpoint": f"{origin}/api/v1/shortcuts/{shortcut.pk}/runs",
    }
    return render(request, f"shortcuts/{name}.html", context)


@require_http_methods(_FORM_METHODS)
def edit(request: UserRequest, shortcut_id: UUID | None = None) -> HttpResponse:
    shortcut = _shortcut(request, shortcut_id) if shortcut_id else None
    initial: dict[str, Any] = forms.as_initial(shortcut) if shortcut else {}
    if not shortcut and (turn_id := whole_number(request.GET.get("message"))):
        initial = forms.from_message(get_object_or_404(own_turns(request.user), pk=turn_id))
    form = forms.ShortcutForm(request.POST if request.method == "POST" else None, request.user, initial)
    if form.is_valid():
        with errors_shown_in(form):
            if not shortcut:
                return redirect(actions.create_shortcut(form.definition, actor=request.user))
            actions.change_shortcut(shortcut, form.definition)
            return redirect(shortcut)
    return render(request, "shortcuts/edit.html", {"form": form, "shortcut": shortcut})


@require_http_methods(_FORM_METHODS)
def run(request: UserRequest, shortcut_id: UUID) -> HttpResponse:
    """Any site can open the link, so it only shows what would be sent. The button there runs it."""
    shortcut = _shortcut(request, shortcut_id)
    if request.method != "POST":
        given = request.GET.get("input") or shortcut.default_input
        form = forms.RunForm(initial={"request_id": uuid4(), "linked": True, "input": given})
        return _page(request, "run", shortcut, form)
    if (form := forms.RunForm(request.POST)).is_valid():
        with errors_shown_in(form):
            sent = form.cleaned_data
            cause = Cause.LINK if sent["linked"] else Cause.BUTTON
            started = running.run_now(shortcut, cause, sent["input"], sent["request_id"])
            return redirect("chat:show", started.chat_id) if started.chat_id else redirect(shortcut)
    return _page(request, "run" if form.cleaned_data["linked"] else "show", shortcut, form)


@require_POST
def pause(request: UserRequest, shortcut_id: UUID, paused: bool) -> HttpResponse:
    shortcut = _shortcut(request, shortcut_id)
    with refusal_shown(request):
        actions.set_paused(shortcut, paused)
    return redirect(shortcut)


@require_POST
def delete(request: UserRequest, shortcut_id: UUID) -> HttpResponse:
    actions.delete_shortcut(shortcut := _shortcut(request, shortcut_id))
    offer_undo(
        request, _("Deleted “%(name)s”.") % {"name": shortcut.name}, reverse("shortcuts:restore", args=[shortcut.pk])
    )
    return redirect("shortcuts:list")


@require_POST
def restore(request: UserRequest, shortcut_id: UUID) -> HttpResponse:
    shortcut = get_object_or_404(access.deleted_shortcuts(request.user), pk=shortcut_id)
    with refusal_shown(request):
        actions.restore_shortcut(shortcut)
        return redirect(shortcut)
    return redirect("shortcuts:list")
