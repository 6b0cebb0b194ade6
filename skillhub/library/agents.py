"""An agent is a name, a role prompt, a model and skills. Its row is a `Skill`, whose versions hold an `AgentFile`."""

from collections.abc import Collection, Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.connectors.models import ChatModel
from skillhub.core.prepared import prepared
from skillhub.core.text import storable
from skillhub.library import access, actions
from skillhub.library.models import IS_AGENT, Skill, SkillVersion, Subscription, agent_slug
from skillhub.library.subscriptions import as_used, subscribe, subscribe_to_skills_of
from skillhub.skillformat import slugify
from skillhub.skillformat.agents import AgentFile, Mention
from skillhub.skillformat.reading.keys import MAX_DESCRIPTION_LENGTH
from skillhub.skillformat.reading.reader import MAX_NAME_LENGTH

MAX_SKILLS, MAX_ROLE = 20, 50_000


def compose(name: str, role: str, description: str, model: ChatModel | None, skills: Sequence[Skill]) -> AgentFile:
    """The caller has checked that the user may see the skills."""
    name, role, description = (storable(text).strip() for text in (name, role, description))
    listed = tuple({skill.pk: Mention(skill.pk, skill.slug) for skill in skills}.values())
    problems = {}
    if not slugify(name):
        problems["name"] = _("Give the agent a name with a letter or digit in it.")
    if not role:
        problems["role"] = _("Write the role prompt: who the agent is, and how it should answer.")
    limits = {"name": (name, MAX_NAME_LENGTH), "role": (role, MAX_ROLE)}
    for field, (text, limit) in (limits | {"description": (description, MAX_DESCRIPTION_LENGTH)}).items():
        if len(text) > limit:
            too_long = _("This has %(length)s characters. Shorten it to %(limit)s.")
            problems[field] = too_long % {"length": f"{len(text):,}", "limit": f"{limit:,}"}
    if len(listed) > MAX_SKILLS:
        problems["skills"] = _("An agent can have %(limit)s skills at most.") % {"limit": MAX_SKILLS}
    if problems:
        raise ValidationError(problems)
    return AgentFile(name, role, description, Mention(model.pk, str(model)) if model else None, listed)


@transaction.atomic
def create_agent(file: AgentFile, *, actor: User) -> Skill:
    agent = actions.create_skill(file.text, actor=actor, slug=agent_slug(file.name))
    return take_up(agent, actor)


@transaction.atomic
def change_agent(
    agent: Skill, file: AgentFile, *, actor: User, based_on: int | None = None, upstream: SkillVersion | None = None
) -> Skill:
    return take_up(actions.change_skill(agent, file.text, actor=actor, based_on=based_on, upstream=upstream), actor)


def take_up(agent: Skill, user: User) -> Skill:
    """From now on neither a team's agent nor any of its skills gains power unless the user accepts that."""
    subscribe([user.pk], [agent])
    (used,) = as_used([agent], user)
    subscribe_to_skills_of([user.pk], used.version)
    return used


def running(user: User, agent_id: int) -> Skill | None:
    """The agent at the version that the user runs, if it is still theirs to run."""
    return next((each for each in as_used(_taken_up(user, frozenset([agent_id])), user) if each.is_agent), None)


def usable_skills(user: User, ids: Collection[int]) -> dict[int, Skill]:
    """An agent's skills need not be switched on, and no other skill of the same name takes their place."""
    return {skill.pk: skill for skill in _taken_up(user, frozenset(ids)) if not skill.is_agent} if ids else {}


@prepared
def _taken_up(user: User, ids: frozenset[int]) -> QuerySet[Skill]:
    """Leaving a team ends its subscriptions, so it cannot bring an agent back to life by adding the user again."""
    subscribed = Q(pk__in=Subscription.objects.filter(user=user).values("skill"))
    return access.within_reach(user).filter(Q(team=None) | subscribed, pk__in=ids).order_by()


def skills_of(file: AgentFile, user: User) -> tuple[list[Skill], list[str]]:
    """For pages: its skills as the user would run them, and the names of those that are gone."""
    found = as_used(among(user, file.skill_ids), user)
    return found, [each.name for each in file.skills if all(skill.pk != each.id for skill in found)]


def among(user: User, ids: Sequence[int]) -> list[Skill]:
    """Those of these skills that an agent of the user's may have, in this order and at their newest."""
    found = access.within_reach(user).exclude(IS_AGENT).select_related("current").in_bulk(ids)
    return [found[pk] for pk in dict.fromkeys(ids) if pk in found]
