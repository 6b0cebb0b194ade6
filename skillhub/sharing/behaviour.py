"""A proposal's behaviour diff: its tests, run on it and on the version that it would replace."""

from collections.abc import Collection

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.core.errors import Conflict
from skillhub.evals import actions as evals
from skillhub.evals.models import GONE, Run, State
from skillhub.library.models import Skill
from skillhub.sharing import access
from skillhub.sharing.models import Proposal
from skillhub.sharing.publishing import locked


def runs_of(proposal: Proposal) -> QuerySet[Run]:
    """Newest first. They belong to its content, which never changes."""
    return Run.objects.filter(proposed=proposal.content_id)


def shown_run(proposal: Proposal) -> Run | None:
    """Once it is decided, the one that the decision went by."""
    runs = runs_of(proposal)
    return (runs.filter(state=State.DONE).first() if proposal.decided_at else None) or runs.first()


def is_required(skill: Skill) -> bool:
    """An agent has no tests. Its skills have."""
    return bool(skill.team and skill.team.tests_required and not skill.is_agent)


def is_stale(run: Run, skill: Skill) -> bool:
    """Whether the skill has had a new version since."""
    compared_with = run.sides.exclude(version=run.proposed_id).values_list("version", flat=True).first()
    return compared_with != skill.current_id


def objection(proposal: Proposal) -> str:
    """Why its team's rule keeps it from being published, if it does. The last run that finished counts."""
    if not is_required(proposal.skill):
        return ""
    if not (run := runs_of(proposal).filter(state=State.DONE).first()):
        return _("This team publishes only what has passed its tests, and these have not finished.")
    if is_stale(run, proposal.skill):
        return _("The skill has a new version since this proposal was tested. Run its tests again.")
    if run.passed:
        return ""
    if not (run.broken or run.items.exclude(change__in=GONE).exists()):
        return _("This team publishes only what has passed its tests, and this proposal has none. Add some.")
    return _("This team publishes only what has passed its tests, and this proposal did not.")


def begin(proposal: Proposal) -> None:
    """For a new proposal. A mirror may bring thousands, so its proposals spend a model's time only where they must."""
    if is_required(proposal.skill) or not (proposal.origin or proposal.skill.is_agent):
        evals.start_for_proposal(proposal.content, proposal.skill.current, proposal.name)


@transaction.atomic
def run_again(proposal: Proposal, *, actor: User) -> Run:
    skill = locked(proposal.skill_id)
    _require_a_say(proposal, actor)
    if skill.is_agent:
        raise Conflict(_("An agent has no tests. Its skills have."))
    if not Proposal.objects.filter(pk=proposal.pk, state=Proposal.State.OPEN).exists():
        raise Conflict(_("This proposal is no longer waiting for review."))
    return evals.start_for_proposal(proposal.content, skill.current, proposal.name)


def cancel(proposal: Proposal, *, actor: User) -> None:
    _require_a_say(proposal, actor)
    evals.cancel(runs_of(proposal))


def stop(proposal_ids: Collection[int]) -> None:
    """For proposals that can no longer be published."""
    evals.cancel(Run.objects.filter(proposed__in=Proposal.objects.filter(pk__in=proposal_ids).values("content")))


def has_a_say(proposal: Proposal, user: User) -> bool:
    return access.may_close(proposal, user) or user.pk in access.reviewer_ids(proposal)


def _require_a_say(proposal: Proposal, user: User) -> None:
    if not has_a_say(proposal, user):
        raise PermissionDenied(_("Only its proposer and its reviewers can run or cancel a proposal's tests."))
