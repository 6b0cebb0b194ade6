"""Both forms post through htmx and get back only their errors, so no chosen file, tick or typed key is lost."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import ngettext
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from skillhub.accounts.access import UserRequest
from skillhub.core.forms import errors_shown_in
from skillhub.core.undo import offer_undo
from skillhub.tools.models import ApiDocument
from skillhub.tools.openapi import actions, naming
from skillhub.tools.openapi.catalogue import Catalogue
from skillhub.tools.openapi.forms import ChoiceForm, SourceForm


def _own_documents(request: UserRequest) -> QuerySet[ApiDocument]:
    return ApiDocument.objects.filter(owner=request.user)


@require_GET
def start(request: UserRequest) -> HttpResponse:
    recent = _own_documents(request).defer("catalogue")
    return render(request, "tools/openapi/start.html", {"form": SourceForm(), "recent": recent})


@require_POST
def read(request: UserRequest) -> HttpResponse:
    form = SourceForm(request.POST, request.FILES)
    if form.is_valid():
        with errors_shown_in(form):
            given = form.cleaned_data
            data, source = given["file"] or given["text"].encode(), ""
            if given["url"]:
                data, source = actions.download(given["url"])
            document = actions.read_document(data, source, given["name_prefix"], actor=request.user)
            return HttpResponseClientRedirect(reverse("tools:openapi-preview", args=[document.pk]))
    return render(request, "tools/problems.html", {"form": form})


@require_GET
def preview(request: UserRequest, api_document_id: int) -> HttpResponse:
    document = get_object_or_404(_own_documents(request), pk=api_document_id)
    catalogue = Catalogue.from_json(document.catalogue)
    entries = naming.entries(catalogue.operations, document.prefix, request.user)
    context = {
        "document": document,
        "servers": catalogue.servers,
        "form": ChoiceForm(None, catalogue),
        "possible": [entry for entry in entries if not entry.operation.problem],
        "impossible": [entry.operation for entry in entries if entry.operation.problem],
    }
    return render(request, "tools/openapi/preview.html", context)


@require_POST
def take(request: UserRequest, api_document_id: int) -> HttpResponse:
    document = get_object_or_404(_own_documents(request), pk=api_document_id)
    form = ChoiceForm(request.POST, Catalogue.from_json(document.catalogue))
    if form.is_valid():
        with errors_shown_in(form):
            done = actions.import_operations(document, form.catalogue, form.choice())
            text = ngettext("Imported %(count)s tool.", "Imported %(count)s tools.", done.count) % {"count": done.count}
            if done.without_key:
                lack = ngettext("%(count)s still needs a key.", "%(count)s still need a key.", done.without_key)
                text += " " + lack % {"count": done.without_key}
            offer_undo(request, text, reverse("tools:openapi-undo", args=[document.pk]))
            return HttpResponseClientRedirect(reverse("tools:list"))
    return render(request, "tools/problems.html", {"form": form})


@require_POST
def undo(request: UserRequest, api_document_id: int) -> HttpResponse:
    count = actions.undo_import(get_object_or_404(_own_documents(request), pk=api_document_id))
    messages.success(request, ngettext("Removed %(count)s tool.", "Removed %(count)s tools.", count) % {"count": count})
    return redirect("tools:openapi-preview", api_document_id)
