from urllib.parse import urlencode
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.core.forms import errors_shown_in
from skillhub.core.text import storable
from skillhub.core.undo import offer_undo, refusal_shown
from skillhub.files import access, arranging, paths, quota, trash, workspace
from skillhub.files.errors import WorkspaceError
from skillhub.files.forms import EmptyForm, FolderForm, MoveForm

PAGE_SIZE = 50


def _to_folder(folder: str) -> HttpResponse:
    return redirect(reverse("files:list") + (f"?{urlencode({'folder': folder})}" if folder else ""))


def browse(request: UserRequest) -> HttpResponse:
    try:
        folder = workspace.folder_path(request.user, request.GET.get("folder", ""))
    except WorkspaceError as error:
        messages.error(request, str(error))
        return _to_folder("")
    form = FolderForm(request.POST or None)
    if form.is_valid():
        with errors_shown_in(form):
            return _to_folder(workspace.make_folder(request.user, paths.join(folder, form.cleaned_data["name"])))
    query = storable(request.GET.get("q", "")).strip()
    files = workspace.search(request.user, folder, query) if query else workspace.children(request.user, folder)
    context = {
        "folder": folder,
        "trail": [(paths.name(each), each) for each in paths.lineage(folder)],
        "query": query,
        "page": Paginator(files, PAGE_SIZE).get_page(request.GET.get("page")),
        "form": form,
        "used": quota.used_bytes(request.user),
        "room": quota.MAX_TOTAL_BYTES,
    }
    return render(request, "files/list.html", context)


def move(request: UserRequest, file_id: UUID) -> HttpResponse:
    file = get_object_or_404(access.own_files(request.user), pk=file_id)
    form = MoveForm(request.POST or None, file)
    if form.is_valid():
        with errors_shown_in(form):
            path = paths.join(form.cleaned_data["folder"], form.cleaned_data["name"])
            return _to_folder(paths.parent(arranging.move(request.user, file.path, path).path))
    return render(request, "files/move.html", {"file": file, "form": form})


@require_POST
def delete(request: UserRequest, file_id: UUID) -> HttpResponse:
    file = trash.delete(request.user, get_object_or_404(access.own_files(request.user), pk=file_id).path)
    offer_undo(request, _("Deleted %(name)s.") % {"name": file.name}, reverse("files:restore", args=[file.pk]))
    return _to_folder(paths.parent(file.path))


@require_POST
def restore(request: UserRequest, file_id: UUID) -> HttpResponse:
    get_object_or_404(access.deletions(request.user), pk=file_id)
    with refusal_shown(request):
        file = trash.restore(request.user, file_id)
        messages.success(request, _("Restored %(name)s.") % {"name": file.name})
        return _to_folder(paths.parent(file.path))
    return redirect("files:deleted")


def deleted(request: UserRequest) -> HttpResponse:
    files = access.deletions(request.user).order_by("-deleted_at", "key")
    page = Paginator(files, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "files/deleted.html", {"page": page, "shown_at": timezone.now().isoformat()})


@require_POST
def empty(request: UserRequest) -> HttpResponse:
    """Only what the page showed: a chat may have deleted more since."""
    form = EmptyForm(request.POST)
    if form.is_valid():
        trash.empty(request.user, up_to=form.cleaned_data["shown_at"])
    return redirect("files:deleted")
