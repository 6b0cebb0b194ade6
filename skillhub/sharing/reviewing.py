"""Deciding on a proposal, and commenting on it.

A proposal's content never changes, so an approval is of exactly what the reviewer saw. `access.inbox` says who
reviews.
"""

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.accounts.models import User
from skillhub.accounts.notifications import notify, worded
from skillhub.audit import log as audit
from skillhub.core.errors import Conflict
from skillhub.core.text import storable, with_unix_lines
from skillhub.library.models import Skill
from skillhub.sharing import access, behaviour, offers
from skillhub.sharing.content import content_of
from skillhub.sharing.models import Comment, Proposal
from skillhub.sharing.publishing import locked, publish
from skillhub.teams.models import Membership

MAX_COMMENT = 10_000
State = Proposal.State
UNSETTLED = (State.OPEN, State.CHANGES_REQUESTED)


class MovedOn(Conflict):
    """The skill has a version that the reviewer has not compared the proposal with."""


@transaction.atomic
def approve(proposal: Proposal, *, actor: User, comment: str = "", over: int | None = None) -> Proposal:
    """Publishes it. `over` is the number of the version that the reviewer compared it with, by default its base.

    Raises MovedOn if that is not the newest, and Conflict if it has been decided. For one that was published without
    review, it does nothing.
    """
    proposal = _to_review(proposal, actor)
    if proposal.at_once:
        return proposal
    _settle(proposal, State.APPROVED, actor)
    current, base = proposal.skill.current, proposal.base
    if current and current.number != (over or (base and base.number)):
        raise MovedOn(
            _(
                "%(name)s is at version %(number)s now, which this proposal may undo. Compare the two, and "
                "approve it over that version."
            )
            % {"name": proposal.name, "number": current.number}
        )
    _publish(proposal, actor)
    if proposal.skill.withdrawn:
        news = gettext_noop("%(actor)s approved your proposal of %(name)s. The skill is still withdrawn.")
    else:
        news = gettext_noop("%(actor)s approved your proposal of %(name)s.")
    _tell_of(proposal, actor, news, comment)
    return proposal


@transaction.atomic
def publish_if_only_tests_held_it(proposal: Proposal) -> None:
    """Whether it needs review is asked afresh. Raises what `propose` and `approve` do, if things have changed."""
    skill, actor = locked(proposal.skill_id), proposal.proposer
    if not (actor and actor.is_active and skill.team and behaviour.is_required(skill)):
        return
    proposal = _fresh(proposal, actor)
    content = content_of(proposal.content)
    if offers.Offer(
        skill.team, actor, skill.slug, content, skill, proposal.base, origin=proposal.origin
    ).needs_no_review:
        proposal.at_once = True
        proposal.save(update_fields=["at_once"])
        publish_unreviewed(proposal, actor)
        if not proposal.origin:
            notify(
                [actor.pk],
                worded(gettext_noop("%(name)s passed its tests, and is published."), name=proposal.name),
                proposal.path,
            )


@transaction.atomic
def request_changes(proposal: Proposal, *, actor: User, comment: str = "") -> Proposal:
    """The proposer answers by proposing again."""
    proposal = _to_review(proposal, actor)
    _settle(proposal, State.CHANGES_REQUESTED, actor)
    _tell_of(proposal, actor, gettext_noop("%(actor)s requested changes to your proposal of %(name)s."), comment)
    return proposal


@transaction.atomic
def close(proposal: Proposal, *, actor: User, comment: str = "") -> Proposal:
    """Ends it unpublished."""
    proposal = _fresh(proposal, actor)
    if not access.may_close(proposal, actor):
        raise PermissionDenied(_("Only its proposer, or an owner or maintainer, can close a proposal."))
    _settle(proposal, State.CLOSED, actor, UNSETTLED)
    behaviour.stop([proposal.pk])
    _tell_of(proposal, actor, gettext_noop("%(actor)s closed your proposal of %(name)s."), comment)
    return proposal


@transaction.atomic
def comment(proposal: Proposal, text: str, *, actor: User) -> Comment:
    """Any member may. It goes to the newest revision, and its proposer and those who have commented are told."""
    proposal = _fresh(proposal, actor)
    while revision := Proposal.objects.filter(revises=proposal).first():
        proposal = revision
    if not (text := checked_comment(text)):
        raise ValidationError(_("The comment is empty."))
    people = {proposal.proposer_id, proposal.reviewer_id, *proposal.comments.values_list("author", flat=True)}
    _notify(proposal, people, actor, gettext_noop("%(actor)s commented on %(name)s."))
    record(actor, "proposal.commented", proposal)
    return Comment.objects.create(proposal=proposal, author=actor, text=text)


def publish_unreviewed(proposal: Proposal, actor: User) -> None:
    """With its skill locked."""
    _settle(proposal, State.APPROVED, None)
    _publish(proposal, actor)


def _fresh(proposal: Proposal, actor: User) -> Proposal:
    skill = locked(proposal.skill_id)
    if not (found := access.visible_proposals(actor).filter(pk=proposal.pk).first()):
        raise PermissionDenied(_("You are not in this proposal's team."))
    found.skill = skill
    return found


def _to_review(proposal: Proposal, actor: User) -> Proposal:
    proposal = _fresh(proposal, actor)
    if actor.pk in access.reviewer_ids(proposal):
        return proposal
    if actor.pk == proposal.proposer_id:
        raise PermissionDenied(_("Someone else has to review your proposal."))
    raise PermissionDenied(
        _("Owners and maintainers review proposals. A skill's editors review those that gain no power.")
    )


def _settle(proposal: Proposal, state: State, reviewer: User | None, before: tuple[State, ...] = (State.OPEN,)) -> None:
    row = Proposal.objects.filter(pk=proposal.pk, state__in=before)
    if not row.update(state=state, reviewer=reviewer, decided_at=timezone.now()):
        raise Conflict(
            _("This proposal is no longer waiting for review: %(state)s.")
            % {"state": proposal.get_state_display().lower()}
        )
    proposal.refresh_from_db(fields=["state", "reviewer", "decided_at"])


def _publish(proposal: Proposal, actor: User) -> None:
    if objection := behaviour.objection(proposal):
        raise Conflict(objection)
    note = " ".join(proposal.note.split())
    proposal.published = publish(proposal.skill, proposal.content, author=proposal.proposer, note=note)
    proposal.save(update_fields=["published"])
    if proposal.source_id:
        Skill.objects.filter(pk=proposal.source_id).update(upstream=proposal.published)
    outcome = "unreviewed" if proposal.at_once else ""
    audit.record(actor, "skill.published", proposal.name, version=proposal.published, outcome=outcome)


def _tell_of(proposal: Proposal, actor: User, news: str, text: str) -> None:
    if text := checked_comment(text):
        Comment.objects.create(proposal=proposal, author=actor, text=text)
    record(actor, f"proposal.{proposal.state}", proposal)
    _notify(proposal, {proposal.proposer_id}, actor, news)


def _notify(proposal: Proposal, people: set[int | None], actor: User, news: str) -> None:
    members = Membership.objects.filter(team=proposal.skill.team_id, user__in=filter(None, people - {actor.pk}))
    notify(members.values_list("user", flat=True), worded(news, actor=actor, name=proposal.name), proposal.path)


def record(actor: User, action: str, proposal: Proposal) -> None:
    audit.record(actor, action, f"#{proposal.pk} {proposal.name}", version=proposal.published or proposal.content)


def checked_comment(text: str) -> str:
    text = with_unix_lines(storable(text)).strip()
    if len(text) > MAX_COMMENT:
        raise ValidationError(
            _("That has %(count)s characters. Shorten it to %(limit)s.")
            % {"count": f"{len(text):,}", "limit": f"{MAX_COMMENT:,}"}
        )
    return text
