from datetime import date, timedelta
from http import HTTPStatus
from uuid import UUID

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import trigger_client_event

from skillhub.accounts.access import UserRequest
from skillhub.core import downloads
from skillhub.core.undo import offer_undo
from skillhub.personal.health import access, actions, charting, exporting, figures, summaries
from skillhub.personal.health.models import State


@require_safe
def page(request: UserRequest) -> HttpResponse:
    imports, health = list(access.own_imports(request.user)), summaries.of(request.user)
    spans = {"7": _("Week"), "30": _("Month"), "365": _("Year"), "all": _("All")}
    span = asked if (asked := request.GET.get("span", "")) in spans else "30"
    first, last = health.reach(*health.held) if health.held else (date.max, date.max)
    if span != "all":  # Up to the last day with data, since an export may be months old.
        first = last - timedelta(int(span) - 1)
    context = {
        "working": [job for job in imports if job.state == State.WORKING],
        "ended": [job for job in imports if job.state != State.WORKING and not job.deleted_at],
        "deleted": [job for job in imports if job.deleted_at],
        "held": [{"name": figures.NAMES[metric], **health.holding(metric)} for metric in health.held],
        "charts": [chart for metric in health.held if (chart := charting.chart(health, metric, first, last))],
        "spans": spans.items(),
        "span": span,
        "max_bytes": settings.MAX_HEALTH_UPLOAD_BYTES,
        "skill_path": f"{reverse('library:list')}?q=health",
    }
    return render(request, "health/page.html", context)


@require_POST
def upload(request: UserRequest) -> HttpResponse:
    if not (file := request.FILES.get("file")):
        raise ValidationError(_("No file arrived. Choose one, then try again."))
    job = actions.start_import(file.name or "", file.read, actor=request.user)
    return JsonResponse({"id": job.pk}, status=HTTPStatus.CREATED)


@require_safe
def progress(request: UserRequest, health_import_id: UUID) -> HttpResponse:
    job = get_object_or_404(access.own_imports(request.user), pk=health_import_id)
    if job.state != State.WORKING:
        return trigger_client_event(HttpResponse(status=HTTPStatus.NO_CONTENT), "imported")
    return render(request, "health/page.html#progress", {"job": job})


@require_safe
def download(request: UserRequest) -> HttpResponse:
    return downloads.whole(exporting.as_csv(request.user), "health.csv", downloads.CSV)


@require_POST
def delete(request: UserRequest, health_import_id: UUID) -> HttpResponse:
    job = get_object_or_404(row := access.own_imports(request.user).filter(pk=health_import_id))
    actions.delete(row, actor=request.user)
    if job.state == State.DONE:
        text = _("Deleted %(name)s. What another import also holds stays.") % {"name": job.name}
        offer_undo(request, text, reverse("health:restore", args=[job.pk]))
    return redirect("health:page")


@require_POST
def restore(request: UserRequest, health_import_id: UUID) -> HttpResponse:
    get_object_or_404(row := access.own_imports(request.user).filter(pk=health_import_id))
    actions.restore(row, actor=request.user)
    return redirect("health:page")


@require_POST
def delete_all(request: UserRequest) -> HttpResponse:
    actions.delete_everything(actor=request.user)
    return redirect("health:page")


@require_POST
def restore_all(request: UserRequest) -> HttpResponse:
    actions.restore(access.own_imports(request.user), actor=request.user)
    return redirect("health:page")


@require_POST
def erase(request: UserRequest) -> HttpResponse:
    actions.delete(access.own_imports(request.user).exclude(deleted_at=None), actor=request.user, for_good=True)
    return redirect("health:page")
