from http import HTTPStatus
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from skillhub.accounts.access import UserRequest
from skillhub.core.errors import Conflict
from skillhub.core.forms import errors_shown_in
from skillhub.core.navigation import next_path, site_origin
from skillhub.core.text import whole_number
from skillhub.core.undo import offer_undo, refusal_shown
from skillhub.tools.mcp import access, actions, catalogue, pages, signing_in
from skillhub.tools.mcp.errors import ClientWanted, ServerFailed
from skillhub.tools.mcp.forms import ServerForm, SwitchForm
from skillhub.tools.mcp.models import Server


def _own(request: UserRequest, server_id: int) -> Server:
    return get_object_or_404(access.own_servers(request.user), pk=server_id)


def _next(request: UserRequest, server: Server) -> str:
    return next_path(request) or reverse("mcp:server", args=[server.pk])


def _edit_path(request: UserRequest, server: Server, **query: str) -> str:
    return f"{reverse('mcp:edit', args=[server.pk])}?{urlencode(query | {'next': _next(request, server)})}"


def show(request: UserRequest, server_id: int) -> HttpResponse:
    server = _own(request, server_id)
    return render(request, "mcp/server.html", {"server": server, **pages.grouped_tools(server)})


def edit(request: UserRequest, server_id: int | None = None) -> HttpResponse:
    server = None if server_id is None else _own(request, server_id)
    form = ServerForm(request.POST or None, server, origin=request.GET.get("origin", ""))
    if form.is_valid():
        with errors_shown_in(form):
            if server:
                actions.change_server(server, form.details())
            saved = server or actions.add_server(form.details(), actor=request.user)
            saved.refresh_from_db()
            # A new server's sign-in is offered where the user came from, too.
            if saved.problem or (server and saved.turned_away):
                return redirect("mcp:server", saved.pk)
            return redirect(_next(request, saved))
    return render(request, "mcp/edit.html", {"form": form, "server": server})


@require_POST
def fix(request: UserRequest, server_id: int) -> HttpResponse:
    return HttpResponseClientRedirect(_edit_path(request, _own(request, server_id)))


@require_POST
def delete(request: UserRequest, server_id: int) -> HttpResponse:
    server = _own(request, server_id)
    actions.delete_server(server)
    offer_undo(request, gettext("Deleted %(name)s.") % {"name": server.name}, reverse("mcp:restore", args=[server.pk]))
    return redirect("tools:list")


@require_POST
def restore(request: UserRequest, server_id: int) -> HttpResponse:
    with refusal_shown(request):
        actions.restore_server(get_object_or_404(access.deleted_servers(request.user), pk=server_id))
    return redirect("tools:list")


@require_POST
def refresh(request: UserRequest, server_id: int) -> HttpResponse:
    if catalogue.refresh(_own(request, server_id)):
        messages.success(request, gettext("The list is up to date."))
    return redirect("mcp:server", server_id)


@require_POST
def accept(request: UserRequest, server_id: int) -> HttpResponse:
    tickets = (ticket.partition(":") for ticket in request.POST.get("tools", "").split())
    shown = {pk: digest for number, _, digest in tickets if (pk := whole_number(number)) and digest.isalnum()}
    if catalogue.accept(_own(request, server_id), shown):
        messages.success(request, gettext("Accepted. A chat can call a tool once a skill lists it."))
    else:
        messages.error(request, gettext("A tool changed again after the page was loaded. Look at it once more."))
    return redirect("mcp:server", server_id)


@require_POST
def switch(request: UserRequest, remote_tool_id: int) -> HttpResponse:
    tool, form = get_object_or_404(access.remote_tools(request.user), pk=remote_tool_id), SwitchForm(request.POST)
    if not form.is_valid():
        return HttpResponseBadRequest()
    catalogue.set_switch(tool, **form.cleaned_data)
    return HttpResponse(status=HTTPStatus.NO_CONTENT)


@require_POST
def sign_in(request: UserRequest, server_id: int) -> HttpResponse:
    """For htmx, because the page's policy would not let a form's redirect leave this site."""
    server = _own(request, server_id)
    try:
        url = signing_in.begin(
            server,
            browser=request.session.session_key or "",
            callback_base=site_origin(request) + reverse("mcp:callback", args=["-"]).removesuffix("-"),
            next_path=_next(request, server),
        )
    except ClientWanted:
        url = _edit_path(request, server, wanted="client")
    except ServerFailed as error:
        raise Conflict(str(error)) from None
    return HttpResponseClientRedirect(url)


@require_GET
def callback(request: UserRequest, issuer_hash: str) -> HttpResponse:
    browser = request.session.session_key or ""
    if not (server := signing_in.claim(request.user, browser=browser, state=request.GET.get("state", ""))):
        return render(request, "mcp/unknown_sign_in.html", status=HTTPStatus.NOT_FOUND)
    try:
        next_path = signing_in.finish(server, browser=browser, callback_url=request.get_full_path())
    except ServerFailed as error:
        messages.error(request, str(error))
        return redirect("mcp:server", server.pk)
    messages.success(request, gettext("Signed in to %(name)s.") % {"name": server.name})
    return redirect(next_path)


@require_POST
def sign_out(request: UserRequest, server_id: int) -> HttpResponse:
    if signing_in.sign_out(_own(request, server_id)):
        messages.success(request, gettext("Signed out."))
    else:
        messages.success(
            request, gettext("Signed out here. To be sure, also remove Skillhub in the service's own settings.")
        )
    return redirect("mcp:server", server_id)
