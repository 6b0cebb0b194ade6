"""A call's card. The socket shows what follows from it."""

from contextlib import suppress
from http import HTTPStatus
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.chat import access, decisions
from skillhub.chat.forms import ArgumentsForm
from skillhub.chat.models import ToolCall
from skillhub.chat.permissions import Scope
from skillhub.chat.toolbox import Toolbox
from skillhub.connectors.needs import NeedsConnection
from skillhub.core.database import release_connection
from skillhub.core.errors import Conflict
from skillhub.core.forms import errors_shown_in
from skillhub.files import paths, quota
from skillhub.tools.base import Tool, ToolContext, ToolError

REMARK_SECONDS = 10
_SCOPES: dict[str, Scope] = {"chat": "chat", "skill": "skill"}


def _call(request: UserRequest, call_id: UUID) -> ToolCall:
    return get_object_or_404(access.own_calls(request.user), pk=call_id)


def _tool(call: ToolCall) -> Tool:
    return Toolbox(call.turn.chat, call.turn).offer_for(call).tool


def _card(request: UserRequest, call: ToolCall, form: ArgumentsForm | None = None, status: int = 200) -> HttpResponse:
    call.refresh_from_db()
    editing = form if call.awaits_approval else None
    return render(request, "chat/call.html", {"call": call, "form": editing}, status=status)


def card(request: UserRequest, call_id: UUID) -> HttpResponse:
    return _card(request, _call(request, call_id))


@require_POST
def decide(request: UserRequest, call_id: UUID, decision: str) -> HttpResponse:
    call, data = _call(request, call_id), request.POST
    try:
        if decision == "approve":
            decisions.approve_call(call, always=_SCOPES.get(data.get("always", "")))
        elif decision == "answer":
            decisions.answer_question(call, data.get("answer", ""))
        elif decision == "look-again":
            decisions.look_again(call)
        else:
            decisions.deny_call(call)
    except Conflict:
        return _card(request, call, status=HTTPStatus.CONFLICT)
    return _card(request, call)


@require_POST
def reply(request: UserRequest, call_id: UUID) -> HttpResponse:
    call, sent = _call(request, call_id), dict[str, object](request.POST.dict())
    if image := request.FILES.get("image"):
        quota.check_file_size(paths.name_from(image.name or ""), image.size or 0)
        sent |= {"image": image.read(), "name": image.name}
    try:
        decisions.take_reply(call, sent)
    except Conflict:
        return _card(request, call, status=HTTPStatus.CONFLICT)
    return _card(request, call)


@require_POST
def decide_together(request: UserRequest, turn_id: int) -> HttpResponse:
    """The page names the calls, so that none is approved that it has not shown."""
    turn, named = get_object_or_404(access.own_turns(request.user), pk=turn_id), request.POST.getlist("calls")
    calls = [call for call in turn.calls.all() if str(call.pk) in named]
    decisions.decide_together(calls, approve="approve" in request.POST)
    return HttpResponse(status=204)


def edit(request: UserRequest, call_id: UUID) -> HttpResponse:
    call, schema = _call(request, call_id), {}
    with suppress(ToolError):  # Approving says why.
        schema = _tool(call).parameters
    form = ArgumentsForm(request.POST if request.method == "POST" else None, call, schema)
    if form.is_valid():
        with errors_shown_in(form):
            decisions.approve_call(call, form.cleaned_data["arguments"])
    return _card(request, call, form)


def remarks(request: UserRequest, call_id: UUID) -> HttpResponse:
    call, found = _call(request, call_id), []
    try:
        if call.awaits_approval:
            tool = _tool(call)
            release_connection()
            found = tool.remarks(ToolContext(call.pk, REMARK_SECONDS, request.user), call.arguments)
    except (ToolError, NeedsConnection) as error:
        found = [_("This could not be checked. %(error)s") % {"error": error}]
    return render(request, "chat/call.html#remarks", {"remarks": found})
