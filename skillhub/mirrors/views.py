from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from skillhub.accounts.access import UserRequest
from skillhub.core.errors import Conflict
from skillhub.core.forms import errors_shown_in
from skillhub.core.undo import offer_undo, refusal_shown
from skillhub.mirrors import access, actions
from skillhub.mirrors.forms import ChangeForm, SourceForm
from skillhub.mirrors.models import Mirror
from skillhub.teams.access import role_in, teams_of
from skillhub.teams.models import MAINTAINING, Team

PAGE_SIZE = 50


@require_http_methods(["GET", "POST"])
def sources(request: UserRequest, team_id: int) -> HttpResponse:
    team = get_object_or_404(teams_of(request.user), pk=team_id)
    form = SourceForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_shown_in(form):
            return _go_to(request, actions.follow(team, actor=request.user, **form.cleaned_data))
    mirrors = access.with_counts(access.visible_mirrors(request.user).filter(team=team))
    return _page(request, "list", team, form, mirrors=mirrors)


@require_http_methods(["GET", "POST"])
def source(request: UserRequest, mirror_id: int) -> HttpResponse:
    mirror = get_object_or_404(access.with_counts(access.visible_mirrors(request.user)), pk=mirror_id)
    initial = {"ref": mirror.ref, "folder": mirror.folder, "minutes": mirror.minutes}
    form = ChangeForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        typed = dict(form.cleaned_data)
        without_token = typed.pop("without_token")
        typed["token"] = typed["token"] or ("" if without_token else None)
        with errors_shown_in(form):
            actions.change(mirror, actor=request.user, **typed)
            messages.success(request, _("Saved."))
            return _go_to(request, mirror)
    page = Paginator(access.items_of(mirror), PAGE_SIZE).get_page(request.GET.get("page"))
    return _page(request, "source", mirror.team, form, mirror=mirror, page=page)


@require_GET
def progress(request: UserRequest, mirror_id: int) -> HttpResponse:
    """Once the check is over its page is loaded again, unless the list asks: someone may be typing there."""
    mirror = _mirror(request, mirror_id)
    if mirror.checking:
        return render(request, "mirrors/progress.html", {"mirror": mirror})
    if request.headers.get("HX-Current-URL", "").endswith("/mirrors"):
        mirror = access.with_counts(Mirror.objects.filter(pk=mirror_id)).get()
        reply = render(request, "mirrors/status.html", {"mirror": mirror})
        reply["HX-Retarget"] = f"#status-{mirror_id}"
        return reply
    return HttpResponseClientRefresh()


@require_POST
def check(request: UserRequest, mirror_id: int) -> HttpResponse:
    mirror = _mirror(request, mirror_id)
    try:
        actions.check_now(mirror, actor=request.user)
    except Conflict as conflict:
        messages.error(request, str(conflict))
    return redirect(mirror.path)


@require_POST
def pause(request: UserRequest, mirror_id: int, paused: bool) -> HttpResponse:
    return redirect(actions.set_paused(_mirror(request, mirror_id), paused, actor=request.user).path)


@require_POST
def remove(request: UserRequest, mirror_id: int) -> HttpResponse:
    mirror = _mirror(request, mirror_id)
    actions.remove(mirror, actor=request.user)
    text = _("No longer following %(source)s. The team keeps its skills.") % {"source": mirror.label}
    offer_undo(request, text, reverse("mirrors:restore", args=[mirror_id]))
    return redirect("mirrors:list", mirror.team_id)


@require_POST
def restore(request: UserRequest, mirror_id: int) -> HttpResponse:
    mirror = get_object_or_404(access.visible_mirrors(request.user, removed=True), pk=mirror_id)
    with refusal_shown(request):
        actions.restore(mirror, actor=request.user)
    return redirect("mirrors:list", mirror.team_id)


def _mirror(request: UserRequest, mirror_id: int) -> Mirror:
    return get_object_or_404(access.visible_mirrors(request.user), pk=mirror_id)


def _go_to(request: UserRequest, mirror: Mirror) -> HttpResponse:
    return HttpResponseClientRedirect(mirror.path) if "HX-Request" in request.headers else redirect(mirror.path)


def _page(request: UserRequest, name: str, team: Team, form: SourceForm, **context: Any) -> HttpResponse:
    if form.is_bound and "HX-Request" in request.headers:
        return render(request, "mirrors/form.html#errors", {"form": form})
    role = role_in(team, request.user)
    frame = {"team": team, "role": role, "tab": "mirrors", "may_change": role in MAINTAINING, "form": form}
    return render(request, f"mirrors/{name}.html", frame | context)
