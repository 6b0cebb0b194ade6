import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import trigger_client_event

from skillhub.accounts.access import UserRequest
from skillhub.connectors.clients.session import ServiceError, Unconfirmed
from skillhub.connectors.needs import NeedsConnection
from skillhub.core import downloads
from skillhub.core.errors import Conflict
from skillhub.core.forms import errors_shown_in
from skillhub.core.undo import offer_undo, refusal_shown
from skillhub.personal.contacts import actions, details, search, transfer
from skillhub.personal.contacts.access import book_of
from skillhub.personal.contacts.details import Details
from skillhub.personal.contacts.forms import ContactForm, ImportForm
from skillhub.personal.contacts.models import Contact
from skillhub.personal.contacts.sheet import sheet

PAGE_SIZE, IMPORT_SECONDS = 50, 50  # Proxies often give a request a minute.


@contextmanager
def _as_refusals() -> Iterator[None]:
    try:
        yield
    except Unconfirmed as error:
        raise ValidationError(_("It is not known whether this was done. %(cause)s") % {"cause": error}) from None
    except (ServiceError, NeedsConnection, Conflict) as error:
        raise ValidationError(str(error)) from None


def _page(request: UserRequest, rows: QuerySet[Contact]) -> dict[str, Any]:
    """The ids come first, so that the database sorts and skips no photos."""
    page = Paginator(rows.values_list("pk", flat=True), PAGE_SIZE).get_page(request.GET.get("page"))
    cards = dict(Contact.objects.filter(pk__in=list(page)).values_list("pk", "card"))
    return {"page": page, "contacts": [(pk, details.of_card(cards[pk])) for pk in page if pk in cards]}


@require_GET
def listing(request: UserRequest) -> HttpResponse:
    book, query = book_of(request.user), request.GET.get("q", "").strip()[:200]
    context = {"book": book, "query": query, **_page(request, search.matching(book.rows, query))}
    is_part = request.headers.get("HX-Target") == "listing"
    return render(request, "contacts/list.html#listing" if is_part else "contacts/list.html", context)


@require_GET
def deleted(request: UserRequest) -> HttpResponse:
    return render(request, "contacts/deleted.html", _page(request, book_of(request.user).deleted))


@require_POST
def refresh(request: UserRequest) -> HttpResponse:
    """The page shows the copy at once, and then asks for this."""
    book, problem = book_of(request.user), ""
    try:
        with _as_refusals():
            has_changed = book.refresh()
    except ValidationError as error:
        has_changed, problem = True, error.messages[0]
    response = render(request, "contacts/list.html#freshness", {"book": book, "problem": problem})
    return trigger_client_event(response, "contacts-changed") if has_changed else response


@require_GET
def show(request: UserRequest, contact_id: uuid.UUID) -> HttpResponse:
    contact = get_object_or_404(book_of(request.user).rows, pk=contact_id)
    shown = details.of_card(contact.card)
    return render(request, "contacts/show.html", {"id": contact_id, "seen": shown.digest, "facts": sheet(shown)})


def new(request: UserRequest) -> HttpResponse:
    form = ContactForm(request.POST if request.method == "POST" else None, Details())
    if form.is_valid():
        with errors_shown_in(form), _as_refusals():
            return redirect("contacts:show", actions.add(book_of(request.user), form.details(), uuid.uuid4()).pk)
    return render(request, "contacts/edit.html", {"form": form})


def edit(request: UserRequest, contact_id: uuid.UUID) -> HttpResponse:
    book = book_of(request.user)
    contact = get_object_or_404(book.rows, pk=contact_id)
    form = ContactForm(request.POST if request.method == "POST" else None, details.of_card(contact.card))
    if form.is_valid():
        with errors_shown_in(form), _as_refusals():
            actions.change(book, contact, form.cleaned_data["seen"], lambda _old: form.details())
            return redirect("contacts:show", contact_id)
    return render(request, "contacts/edit.html", {"form": form, "id": contact_id})


@require_POST
def delete(request: UserRequest, contact_id: uuid.UUID) -> HttpResponse:
    book = book_of(request.user)
    contact = get_object_or_404(book.rows, pk=contact_id)
    shown = details.of_card(contact.card)
    with refusal_shown(request), _as_refusals():
        actions.delete(book, contact, request.POST.get("seen", shown.digest))
        text = _("Deleted %(name)s.") % {"name": shown.name[:100]}
        offer_undo(request, text, reverse("contacts:restore", args=[contact_id]))
    return redirect("contacts:list")


@require_POST
def restore(request: UserRequest, contact_id: uuid.UUID) -> HttpResponse:
    book = book_of(request.user)
    contact = get_object_or_404(book.stored, pk=contact_id)
    with refusal_shown(request), _as_refusals():
        if contact.deleted_at:
            book.restore(contact)
        return redirect("contacts:show", contact_id)
    return redirect("contacts:deleted")


def upload(request: UserRequest) -> HttpResponse:
    book = book_of(request.user, IMPORT_SECONDS)
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        with errors_shown_in(form), _as_refusals():
            outcome = transfer.import_file(book, form.cleaned_data["file"].read())
            text = _("New: %(added)d. Given more details: %(completed)d. Here already: %(known)d.") % vars(outcome)
            if outcome.passed_over:
                text += " " + _("Groups and empty cards left out: %(passed_over)d.") % vars(outcome)
            messages.success(request, text)
            return redirect("contacts:list")
    return render(request, "contacts/import.html", {"form": form, "book": book})


@require_GET
def export(request: UserRequest) -> HttpResponse | StreamingHttpResponse:
    book = book_of(request.user)
    with refusal_shown(request), _as_refusals():
        book.refresh()
        return downloads.streamed(transfer.export_file(book), "contacts.vcf", "text/vcard; charset=utf-8")
    return redirect("contacts:list")
