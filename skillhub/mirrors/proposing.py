"""Offers one skill of a source to the team, unless its name belongs to a skill from elsewhere."""

from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.core.errors import Conflict
from skillhub.library.files import manifest_of
from skillhub.library.models import Skill
from skillhub.mirrors.models import Item, Mirror
from skillhub.sharing import proposals, reviewing
from skillhub.sharing.models import Proposal
from skillhub.skillformat import Found


class NameTaken(Exception):
    pass


def is_vacant(skill: Skill) -> bool:
    """Whether only closed proposals ever had this name."""
    return not skill.current_id and not skill.proposals.filter(state__in=reviewing.UNSETTLED).exists()


@transaction.atomic
def offer(mirror: Mirror, item: Item, found: Found, revision: str, keeper: User) -> bool:
    """Fills in the item's skill and proposal, and says if that is new. Raises NameTaken or ValidationError."""
    skill = Skill.objects.select_for_update(no_key=True).filter(team=mirror.team, slug=found.slug).first()
    base = None
    if skill:
        _require_ours(mirror, item, skill)
        ours = skill.proposals.filter(origin__in=mirror.origins)
        # Over the source's last version, so that it cannot undo unnoticed what the team has changed since.
        base = approved.published if (approved := ours.filter(published__isnull=False).first()) else None
    note = "\n\n".join(
        [
            _("From %(source)s, %(revision)s: %(path)s")
            % {"source": mirror.label, "revision": revision, "path": item.path},
            *map(str, found.warnings),
        ]
    )
    try:
        proposal = proposals.propose_content(
            mirror.team,
            found.skill.text,
            found.files,
            actor=keeper,
            base=base,
            note=note[: reviewing.MAX_COMMENT],
            origin=mirror.label,
            slug=found.slug,
        )
    except proposals.Unchanged:
        item.skill = Skill.objects.get(team=mirror.team, slug=found.slug)
        item.proposal = _standing(item.skill, found, revision, keeper)
        return False
    if not skill and proposal.base:
        raise ValidationError(_("A skill of this name was published at the same moment, and is left as it is."))
    item.skill, item.proposal = proposal.skill, proposal
    return True


def _require_ours(mirror: Mirror, item: Item, skill: Skill) -> None:
    if is_vacant(skill):
        return
    states = [Proposal.State.APPROVED] if skill.current_id else reviewing.UNSETTLED
    origin = skill.proposals.filter(state__in=states).order_by("pk").values_list("origin", flat=True).first()
    rivals = Item.objects.filter(skill=skill, mirror__deleted_at=None).exclude(mirror=mirror)
    if origin not in mirror.origins or (item.skill_id != skill.pk and rivals.exists()):
        if skill.current_id:
            problem = _('The team has a skill named "%(name)s" from %(origin)s, which is left as it is.')
        else:
            problem = _('The team is reviewing a skill named "%(name)s" from %(origin)s, which is left as it is.')
        problem %= {"name": skill.slug, "origin": origin or _("one of its members")}
        raise NameTaken(_("%(problem)s Rename this one in the source to follow it.") % {"problem": problem})


def _standing(skill: Skill, found: Found, revision: str, keeper: User) -> Proposal | None:
    """The proposal that this content already is. One that the source has taken back must not be approved."""
    last = skill.proposals.exclude(origin="").select_related("content").first()
    if last and (last.content.text, last.content.manifest) == (found.skill.text, manifest_of(found.files)):
        return last
    if last and last.state in reviewing.UNSETTLED:
        with suppress(Conflict):
            reviewing.close(
                last,
                actor=keeper,
                comment=_("The source went back to the team's version, in %(revision)s.") % {"revision": revision},
            )
            # The last proposal with an origin stands for the team's answer. Nobody said no to this one.
            Proposal.objects.filter(pk=last.pk).update(origin="")
    return None
