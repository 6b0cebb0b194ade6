"""Guards that a run can remove from its own processes, to show that the harness notices."""

from contextlib import suppress

from django.db import DatabaseError


def _decide_once():
    from skillhub.chat import decisions
    from skillhub.chat.models import ToolCall

    decisions._waiting = lambda call, _: ToolCall.objects.filter(pk=call.pk)


def _send_once():
    from skillhub.chat import actions

    send = actions.send_message
    actions.send_message = lambda *given, request_id=None, **more: send(*given, **more)


def _report_failure():
    from skillhub.chat import actions

    send = actions.send_message

    def quiet(*given, **more):
        with suppress(DatabaseError):
            send(*given, **more)

    actions.send_message = quiet


def _keep_text():
    from skillhub.chat import states

    end = states.end

    def forgetful(chat, turn, *ending):
        turn.draft = ""
        end(chat, turn, *ending)

    states.end = forgetful


def _sweep():
    from skillhub.chat import sweep

    sweep._interrupt = lambda _: None


REMOVALS = {
    "decide-once": _decide_once,  # Only a pending call can be approved.
    "send-once": _send_once,  # A message that a page sends again is recognised.
    "report-failure": _report_failure,  # A message that was not saved is not acknowledged.
    "keep-text": _keep_text,  # An answer that breaks off keeps its text.
    "sweep": _sweep,  # A dead process's turns are ended.
}
