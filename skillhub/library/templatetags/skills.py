"""A skill in its reader's language."""

from django import template

from skillhub.accounts.models import User
from skillhub.library.models import Skill

register = template.Library()


@register.filter
def name_for(skill: Skill, user: User) -> str:
    return skill.translation(user.language).get("name") or skill.name


@register.filter
def description_for(skill: Skill, user: User) -> str:
    return skill.translation(user.language).get("description") or skill.description
