"""What is done to one message or one call. The socket shows the outcome."""

from http import HTTPStatus
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.chat import access, actions
from skillhub.chat.forms import ArgumentsForm, MessageForm
from skillhub.chat.models import CallState, ToolCall
from skillhub.chat.toolbox import Toolbox
from skillhub.core.errors import Conflict
from skillhub.core.forms import errors_shown_in
from skillhub.tools.base import ToolError


def message(request: UserRequest, turn_id: int) -> HttpResponse:
    turn = get_object_or_404(access.own_turns(request.user), pk=turn_id)
    return render(request, "chat/turn.html#message", {"turn": turn})


def edit_message(request: UserRequest, turn_id: int) -> HttpResponse:
    turn = get_object_or_404(access.own_turns(request.user), pk=turn_id)
    form = MessageForm(request.POST or None, initial={"text": turn.text}, auto_id=f"edit-{turn.pk}-%s")
    if form.is_valid():
        with errors_shown_in(form):
            actions.edit_message(turn, form.cleaned_data["text"])
            return HttpResponse(status=204)
    return render(request, "chat/turn.html#message", {"turn": turn, "form": form})


@require_POST
def retry(request: UserRequest, turn_id: int) -> HttpResponse:
    actions.retry(get_object_or_404(access.own_turns(request.user), pk=turn_id))
    return HttpResponse(status=204)


def _card(request: UserRequest, call: ToolCall, form: ArgumentsForm | None = None, status: int = 200) -> HttpResponse:
    call.refresh_from_db()
    editing = form if call.state == CallState.PENDING else None
    return render(request, "chat/call.html", {"call": call, "form": editing}, status=status)


def card(request: UserRequest, call_id: UUID) -> HttpResponse:
    return _card(request, get_object_or_404(access.own_calls(request.user), pk=call_id))


@require_POST
def decide(request: UserRequest, call_id: UUID, approve: bool) -> HttpResponse:
    call = get_object_or_404(access.own_calls(request.user), pk=call_id)
    try:
        (actions.approve_call if approve else actions.deny_call)(call)
    except Conflict:
        return _card(request, call, status=HTTPStatus.CONFLICT)
    return _card(request, call)


def edit_call(request: UserRequest, call_id: UUID) -> HttpResponse:
    call = get_object_or_404(access.own_calls(request.user), pk=call_id)
    try:
        schema = Toolbox(call.turn.chat, call.turn).tool_for(call).parameters
    except ToolError:
        schema = {}  # Approving says why.
    form = ArgumentsForm(request.POST if request.method == "POST" else None, call.arguments, schema, str(call.pk))
    if form.is_valid():
        with errors_shown_in(form):
            actions.approve_call(call, form.cleaned_data["arguments"])
    return _card(request, call, form)
