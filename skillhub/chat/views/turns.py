"""What is done to one message. The socket shows the outcome."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.chat import access, actions
from skillhub.chat.forms import MessageForm
from skillhub.core.forms import errors_shown_in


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
