"""Looking at what was found, and choosing what to do with it."""

from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from skillhub.accounts.access import UserRequest
from skillhub.core.text import with_unix_lines
from skillhub.library.files import as_text
from skillhub.transfer import access, actions, listing
from skillhub.transfer.forms import chosen_in
from skillhub.transfer.models import Choice, Kind, State

MAX_SHOWN_BYTES = 2**20


@require_POST
def choose(request: UserRequest, import_id: UUID) -> HttpResponse:
    job = get_object_or_404(access.own_imports(request.user), pk=import_id)
    if (for_all := request.POST.get("all", "")) in Choice.values:
        actions.choose(listing.matching(job, request.GET), Choice(for_all))
        return redirect(reverse("transfer:show", args=[job.pk], query=request.GET))
    if job.state != State.READY:
        return HttpResponseClientRefresh()
    actions.choose_each(job, chosen_in(request.POST))
    return render(request, "transfer/preview.html#plan", {"counts": listing.counts_of(job)})


@require_POST
def confirm(request: UserRequest, import_id: UUID) -> HttpResponse:
    actions.confirm(get_object_or_404(access.own_imports(request.user), pk=import_id), chosen_in(request.POST))
    return redirect("transfer:show", import_id)


def text(request: UserRequest, import_id: UUID) -> HttpResponse:
    """A skill's text, the list of its files, or one of them."""
    job = get_object_or_404(access.own_imports(request.user), pk=import_id, state=State.READY)
    if not (position := request.GET.get("item", "")[:8]).isdecimal():
        raise Http404
    item = get_object_or_404(job.items, position=position, kind=Kind.SKILL)
    if "files" in request.GET:
        return render(request, "transfer/files.html", {"job": job, "item": item, "files": listing.files_of(item)})
    content: str | None = item.text
    if (path := request.GET.get("path")) is not None:
        if path not in item.manifest:
            raise Http404
        if item.manifest[path][1] > MAX_SHOWN_BYTES:
            return render(request, "transfer/text.html", {"instead": _("This file is too large to show.")})
        content = as_text(bytes(item.files.get(path=path).data))
    if content is None:
        return render(request, "transfer/text.html", {"instead": _("This file is not text.")})
    lines = with_unix_lines(content.removeprefix("\ufeff")).removesuffix("\n").split("\n")
    return render(request, "transfer/text.html", {"lines": lines})
