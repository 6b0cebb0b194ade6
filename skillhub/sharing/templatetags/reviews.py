from typing import Any

from django import template
from django.db.models import QuerySet

from skillhub.accounts.models import User
from skillhub.core.prepared import prepared_values
from skillhub.library.models import Skill
from skillhub.sharing import access
from skillhub.sharing.models import Proposal
from skillhub.sharing.reviewing import UNSETTLED

register = template.Library()


@register.simple_tag
def inbox_count(user: User) -> int:
    return len(_waiting(user))


@prepared_values
def _waiting(user: User) -> QuerySet[Proposal, Any]:
    return access.inbox(user).order_by().values_list("pk")


@register.inclusion_tag("sharing/standing.html")
def standing(skill: Skill, user: User) -> dict[str, Any]:
    """Where a user's own skill stands with their team: its upstream, and a proposal of it."""
    held = skill.upstream
    return {
        "skill": skill,
        "held": held,
        "theirs": access.library_skills(user).filter(pk=held.skill_id).first() if held else None,
        "proposal": access.visible_proposals(user).filter(source=skill, state__in=UNSETTLED).first(),
    }
