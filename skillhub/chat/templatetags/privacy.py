"""For the Privacy page, whose own app knows nothing of skills."""

from dataclasses import dataclass, field
from functools import reduce
from operator import attrgetter, or_

from django import template
from django.db.models import Q

from skillhub.accounts.models import User
from skillhub.chat.permissions import every_chat_refs
from skillhub.core.prepared import all_ids
from skillhub.library import access as library
from skillhub.library.binding import bind_as_used
from skillhub.library.models import Skill, Subscription
from skillhub.library.search import mentioning
from skillhub.library.subscriptions import as_used
from skillhub.personal.models import Kind
from skillhub.personal.permissions import kind_used_by

SKILLS_NAMED = 8
register = template.Library()


@dataclass
class Use:
    in_every_chat: bool
    skills: list[Skill] = field(default_factory=list)

    @property
    def first_skills(self) -> list[Skill]:
        return self.skills[:SKILLS_NAMED]

    @property
    def more(self) -> int:
        return max(0, len(self.skills) - SKILLS_NAMED)


def _in_use(user: User, test: Q) -> list[Skill]:
    """Those that are switched on, and those of the user's agents, which need not be."""
    taken_up = Q(owner=user) | Q(pk__in=Subscription.objects.filter(user=user).values("skill"))
    agents = as_used(library.visible_agents(user).filter(taken_up).select_related("current"), user)
    listed = {pk for each in agents for pk in each.agent.skill_ids}
    of_agents = library.within_reach(user).filter(pk__in=listed).filter(test) if listed else []
    switched_on = Skill.objects.filter(pk__in=all_ids(library.usable_skills(user).filter(test).order_by()))
    return sorted({*switched_on, *of_agents}, key=attrgetter("slug", "pk"))


@register.simple_tag
def uses_by_kind(user: User) -> dict[Kind, Use]:
    everywhere = set(map(kind_used_by, every_chat_refs(user)))
    uses = {kind: Use(kind in everywhere) for kind in Kind}
    # A tool's name starts with its kind. A team's row describes its newest version, and the user may run another.
    lists_one = reduce(or_, (Q(tool_names__icontains=kind) for kind in Kind.values))
    may_use = Q(team__isnull=False) | mentioning(Kind.values) & lists_one  # The index spares reading most rows.
    skills = as_used(_in_use(user, may_use), user)
    for skill, tools in zip(skills, bind_as_used(skills, user), strict=True):
        for kind in filter(None, {kind_used_by(tool.ref) for tool in tools.found.values()}):
            uses[kind].skills.append(skill)
    return uses


@register.filter
def of_kind(uses: dict[Kind, Use], kind: Kind) -> Use:
    return uses[kind]
