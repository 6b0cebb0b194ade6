"""An import, from its start to its summary."""

from http import HTTPStatus
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from skillhub.accounts.access import UserRequest
from skillhub.core.errors import Conflict
from skillhub.core.forms import errors_shown_in
from skillhub.library.access import own_skills
from skillhub.transfer import access, actions, listing, uploads
from skillhub.transfer.forms import AddressForm, PasteForm, UploadForm
from skillhub.transfer.models import Import, Outcome, State

CHUNK_BYTES = 2**20


def start(request: UserRequest) -> HttpResponse:
    address = AddressForm(request.POST if "address" in request.POST else None)
    paste = PasteForm(request.POST if "text" in request.POST else None)
    if address.is_valid():
        with errors_shown_in(address):
            return redirect(
                "transfer:show", actions.start_download(address.cleaned_data["address"], actor=request.user).pk
            )
    elif paste.is_valid():
        with errors_shown_in(paste):
            data = paste.cleaned_data["text"]
            job = actions.start_upload([(uploads.PASTED, len(data))], [data], actor=request.user)
            return redirect("transfer:show", job.pk)
    context = {
        "address": address,
        "paste": paste,
        "unfinished": access.unfinished_imports(request.user),
        "max_bytes": settings.MAX_UPLOAD_BYTES,
    }
    return render(request, "transfer/start.html", context)


@require_POST
def upload(request: UserRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES)
    if not form.is_valid():
        raise ValidationError(form.non_field_errors()[0])
    contents = form.cleaned_data["contents"].chunks(CHUNK_BYTES)
    job = actions.start_upload(form.cleaned_data["listing"], contents, actor=request.user)
    return HttpResponse(status=HTTPStatus.CREATED, headers={"Location": reverse("transfer:show", args=[job.pk])})


def show(request: UserRequest, import_id: UUID) -> HttpResponse:
    job = get_object_or_404(access.own_imports(request.user), pk=import_id)
    if job.is_working:
        return render(request, "transfer/progress.html", {"job": job})
    if job.state == State.READY:
        return render(request, "transfer/preview.html", listing.page_of(job, request.GET))
    if job.state == State.FAILED and not job.confirmed:
        return render(request, "transfer/failed.html", {"job": job, "address": AddressForm()})
    if skill_id := _only_skill(job):
        messages.success(request, _("Imported. It is off until you switch it on."))
        return redirect("studio:skill", skill_id)
    return render(request, "transfer/summary.html", listing.page_of(job, request.GET))


def _only_skill(job: Import) -> int | None:
    saved = job.items.filter(outcome__in=[Outcome.ADDED, Outcome.UPDATED]).values("skill_id")
    return own_skills(job.owner).filter(pk__in=saved).values_list("pk", flat=True).first() if job.total == 1 else None


def progress(request: UserRequest, import_id: UUID) -> HttpResponse:
    job = get_object_or_404(access.own_imports(request.user), pk=import_id)
    if job.state != request.GET.get("state"):
        return HttpResponseClientRefresh()
    return render(request, "transfer/progress.html#bar", {"job": job})


@require_POST
def stop(request: UserRequest, import_id: UUID) -> HttpResponse:
    actions.stop(get_object_or_404(access.own_imports(request.user), pk=import_id))
    return redirect("transfer:show", import_id)


@require_POST
def discard(request: UserRequest, import_id: UUID) -> HttpResponse:
    try:
        actions.discard(get_object_or_404(access.own_imports(request.user), pk=import_id))
    except Conflict as conflict:
        messages.error(request, str(conflict))
        return redirect("transfer:show", import_id)
    return redirect("transfer:import")
