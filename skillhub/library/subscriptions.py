"""Which version of a team's skill each user runs."""

from collections.abc import Collection, Iterable

from skillhub.accounts.models import User
from skillhub.library.models import Skill, SkillVersion, Subscription
from skillhub.skillformat.agents import parse_agent
from skillhub.teams.models import Membership


def as_used(skills: Iterable[Skill], user: User, *, subscribing: bool = False) -> list[Skill]:
    """The same skills, but each team's skill as it is in the version that the user runs. Do not save them.

    That is the newest until they have a subscription, which `subscribing` makes.
    """
    skills = list(skills)
    if not (shared := [skill for skill in skills if skill.team_id]):
        return skills
    rows = Subscription.objects.filter(user=user, skill__in=shared).select_related("version")
    held = {row.skill_id: row.version for row in rows}
    if subscribing and (new := [skill for skill in shared if skill.pk not in held]):
        subscribe([user.pk], new)
        return as_used(skills, user)
    return [skill.at(held[skill.pk]) if skill.pk in held else skill for skill in skills]


def subscribe(user_ids: Collection[int], skills: Iterable[Skill]) -> None:
    """To the version that each skill was read with. Leaves alone a subscription that exists, and other skills."""
    if not (shared := [skill for skill in skills if skill.team_id and skill.current_id]):
        return  # Django would open a transaction for no rows.
    versions = {skill.pk: skill.current_id for skill in shared if skill.current_id}
    rows = (Subscription(user_id=user, skill_id=pk, version_id=versions[pk]) for user in user_ids for pk in versions)
    Subscription.objects.bulk_create(rows, ignore_conflicts=True)
    for agent in (each for each in shared if each.is_agent):
        holders = Subscription.objects.filter(skill=agent, version=agent.version, user__in=user_ids)
        subscribe_to_skills_of(list(holders.values_list("user", flat=True)), agent.version)


def subscribe_to_skills_of(user_ids: Collection[int], agent: SkillVersion) -> None:
    """Otherwise an agent would gain power unseen, through an update to one of its skills."""
    for skill in Skill.objects.filter(pk__in=parse_agent(agent.text).skill_ids, team__isnull=False):
        members = Membership.objects.filter(team=skill.team_id, user__in=user_ids)
        subscribe(list(members.values_list("user", flat=True)), [skill])
