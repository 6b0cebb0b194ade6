"""Proposing a skill to a team. `offers.Offer.at_once` says when nobody needs to review it."""

from collections.abc import Mapping

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.accounts.notifications import notify
from skillhub.library.files import store
from skillhub.library.models import Skill, SkillVersion, facts_of
from skillhub.sharing import access, behaviour, merging, offers, reviewing, screening
from skillhub.sharing.models import Comment, Proposal
from skillhub.sharing.publishing import locked
from skillhub.sharing.reviewing import UNSETTLED, State
from skillhub.teams.models import Team


class Unchanged(ValidationError):
    """The team has this very content already, or it has been proposed."""


@transaction.atomic
def preview(team: Team, source: Skill, actor: User) -> offers.Offer:
    """What `propose` would do: `.skill`, `.gains`, `.losses`, `.at_once`, `.is_behind`, `.refusal`. Saves nothing."""
    offer = offers.of_skill(team, source, actor)
    transaction.set_rollback(True)
    return offer


@transaction.atomic
def propose(team: Team, *, actor: User, source: Skill, note: str = "") -> Proposal:
    """The current version of the actor's own skill, with its custom tools.

    It changes the team's skill that it was forked from or published as, or else the one of its name. It replaces the
    actor's unsettled proposal, and takes over its comments. Raises Unchanged if it is no change.
    """
    return _submit(offers.of_skill(team, source, actor), note)


@transaction.atomic
def propose_content(
    team: Team,
    text: str,
    files: Mapping[str, bytes],
    *,
    actor: User,
    skill: Skill | None = None,
    base: SkillVersion | None = None,
    bindings: Mapping[str, str] = {},
    note: str = "",
    origin: str = "",
    slug: str = "",
) -> Proposal:
    """As `propose`. It changes `skill`, or else the team's skill with `slug` or the file's name.

    `base` is the version that it was written over. It is by default the newest, except for a person's draft of `skill`,
    which then dates from before its first version. Tool names mean what `bindings` say, then what they mean in `base`,
    then the actor's tools. With an `origin`, they mean only built-in tools.
    """
    where = offers.of_content(
        team, text, files, actor=actor, skill=skill, base=base, bindings=bindings, origin=origin, slug=slug
    )
    return _submit(where, note)


def _submit(offer: offers.Offer, note: str) -> Proposal:
    note, content, actor = reviewing.checked_comment(note), offer.content, offer.actor
    if merging.has_conflict(content.file.text):
        raise ValidationError(
            _('The skill still has both sides of a conflict. Settle the part at "%(marker)s".')
            % {"marker": merging.OURS}
        )
    if not offer.origin:
        screening.refuse_secrets_in_note(note, actor)
    facts = facts_of(content.file)
    row = Skill.objects.get_or_create(team=offer.team, slug=offer.slug, defaults=facts)[0]
    skill = offer.skill = locked(row.pk)
    if offer.refusal:
        raise Unchanged(offer.refusal)
    store(content.files, content.manifest, skill=skill)
    parts = {"text": content.file.text, "manifest": content.manifest, "bindings": content.tools.bindings}
    version = SkillVersion.objects.create(skill=skill, number=0, author=actor, facts=facts, **parts)
    earlier = list(Proposal.objects.filter(offer.earlier, state__in=UNSETTLED).values_list("pk", flat=True))
    Proposal.objects.filter(pk__in=earlier, state__in=UNSETTLED).update(state=State.SUPERSEDED)
    behaviour.stop(earlier)
    proposal = Proposal.objects.create(
        skill=skill,
        content=version,
        base=offer.base,
        source=offer.source,
        revises_id=max(earlier, default=None),
        proposer=actor,
        origin=offer.origin,
        note=note,
        gains=offer.gains,
        at_once=offer.at_once,
    )
    Comment.objects.filter(proposal__in=earlier).update(proposal=proposal)
    reviewing.record(actor, "proposal.revised" if earlier else "proposal.opened", proposal)
    if proposal.at_once:
        reviewing.publish_unreviewed(proposal, actor)
        return proposal
    behaviour.begin(proposal)
    if not (offer.origin or offer.needs_no_review):  # A followed source sends one notification for all that it found.
        notify(
            access.reviewer_ids(proposal) - {actor.pk},
            lambda: (
                _("%(actor)s proposed %(name)s to %(team)s.")
                % {"actor": actor, "name": proposal.name, "team": offer.team}
            ),
            proposal.path,
        )
    return proposal
