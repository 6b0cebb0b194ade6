"""A team's agent uses the team's skills and built-in ones, which all its members have."""

from dataclasses import replace
from typing import Literal, NamedTuple

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.library import agents
from skillhub.library.models import Skill
from skillhub.sharing import access
from skillhub.sharing.models import Proposal
from skillhub.skillformat.agents import AgentFile, Mention
from skillhub.teams.models import Team


class Lack(NamedTuple):
    name: str
    why: Literal["unpublished", "proposed", "withdrawn", "elsewhere", "gone"]
    pk: int  # Of the proposal if there is one, otherwise of the skill to act on.


class SkillsLacking(ValidationError):
    def __init__(self, team: Team, lacks: list[Lack]) -> None:
        problem = _(
            "%(team)s does not have these skills of the agent: %(names)s. "
            "Publish them to the team first, or take them out of the agent."
        )
        super().__init__(problem % {"team": team, "names": ", ".join(each.name for each in lacks)})
        self.lacks = lacks


def for_team(file: AgentFile, team: Team, actor: User) -> AgentFile:
    """Each of the actor's own skills gives way to the team's that it was published as, or that has its name."""
    have = {skill.pk: skill for skill in agents.among(actor, file.skill_ids)}
    found = [_in_team(have[pk], team) if pk in have else Lack(name, "gone", pk) for pk, name in file.skills]
    if lacks := [each for each in found if isinstance(each, Lack)]:
        raise SkillsLacking(team, lacks)
    return replace(file, skills=tuple(dict.fromkeys(each for each in found if isinstance(each, Mention))))


def _in_team(skill: Skill, team: Team) -> Mention | Lack:
    if skill.built_in or skill.team_id == team.pk:
        return Mention(skill.pk, skill.slug)
    if not skill.owner_id:
        return Lack(skill.name, "elsewhere", skill.pk)
    base = access.upstream_in(team, skill)
    theirs = base.skill if base else Skill.objects.filter(team=team, slug=skill.slug, current__isnull=False).first()
    if theirs:
        return Lack(skill.name, "withdrawn", theirs.pk) if theirs.withdrawn else Mention(theirs.pk, theirs.slug)
    waiting = Proposal.objects.filter(source=skill, skill__team=team, state=Proposal.State.OPEN).first()
    return Lack(skill.name, "proposed", waiting.pk) if waiting else Lack(skill.name, "unpublished", skill.pk)
