import uuid
from datetime import timedelta

from django.utils import timezone

from skillhub.chat import actions, decisions, leases
from skillhub.chat.models import Chat, Outcome, ToolCall, Turn
from skillhub.chat.sweep import sweep
from skillhub.library import actions as library
from skillhub.library.models import Skill
from skillhub.providers import Reply

LONG_AGO = timezone.now() - timedelta(days=8)


def test_a_confirmation_expires_only_once_it_is_due(call):
    sweep()
    assert ToolCall.objects.get().state == "pending"
    ToolCall.objects.update(due_at=LONG_AGO)
    sweep()
    assert (ToolCall.objects.get().state, Turn.objects.get().state) == ("expired", "runnable")


def test_an_approval_that_no_worker_took_does_not_run_days_later(call):
    decisions.approve_call(call)
    ToolCall.objects.update(due_at=LONG_AGO, queued_at=LONG_AGO)
    sweep()
    assert ToolCall.objects.get().state == "failed"


def test_a_runner_that_lost_its_lease_writes_nothing(ada):
    actions.send_message(actions.create_chat(actor=ada), "Hi")
    turn = leases.claim(Turn.objects.get().pk, uuid.uuid4())
    assert leases.claim(turn.pk, uuid.uuid4()) is None
    assert leases.renew({(turn.pk, turn.lease): "So far"}) == set()
    Turn.objects.update(due_at=LONG_AGO)
    sweep()

    assert leases.renew({(turn.pk, turn.lease): "Late"}) == {turn.lease}
    leases.finish_step(turn, Reply("Late", "", (), {}, "", {}), "", None)
    leases.abandon(turn, "Late", Outcome.FAILED)
    assert (Turn.objects.get().outcome, [step.text for step in turn.steps.all()]) == ("interrupted", ["So far"])


def test_what_was_deleted_goes_for_good_only_after_a_day(call, ada):
    library.delete_skill(call.skill_version.skill, actor=ada)
    actions.delete_chat(call.turn.chat)
    for remaining in (1, 0):
        library.purge_deleted_skills()
        actions.purge_deleted_chats()
        assert (Skill.objects.filter(owner=ada).count(), Chat.objects.count()) == (remaining, remaining)
        Skill.objects.filter(owner=ada).update(deleted_at=LONG_AGO)
        Chat.objects.update(deleted_at=LONG_AGO)
