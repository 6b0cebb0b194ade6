"""What a proposal would be, before it is made."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Q
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.library import actions as library
from skillhub.library import binding
from skillhub.library.files import StoredFiles
from skillhub.library.models import AGENT_MARK, Skill, SkillVersion
from skillhub.sharing import access, lineups, powers, screening, tool_powers
from skillhub.sharing.content import Content, content_of
from skillhub.sharing.models import Proposal
from skillhub.skillformat import slugify
from skillhub.teams.access import maintains, role_in
from skillhub.teams.models import Team
from skillhub.tools.access import all_tools
from skillhub.tools.built_in import BUILT_IN
from skillhub.tools.shared.actions import freeze


@dataclass
class Offer:
    team: Team
    actor: User
    slug: str
    content: Content  # `.tools.missing` are the names that will stay missing for everyone.
    skill: Skill | None  # The team's skill that it would change.
    base: SkillVersion | None  # The version of that skill that it was written over.
    source: Skill | None = None
    origin: str = ""

    def __post_init__(self) -> None:
        screening.require_free_name(self.team.pk, self.skill, self.content.file.name, of_agent=bool(self.content.agent))
        if not self.origin:  # What a repository holds is not the actor's writing.
            screening.refuse_secrets(self.content, self.actor)

    @property
    def current(self) -> SkillVersion | None:
        return self.skill.current if self.skill else None

    @cached_property
    def _live(self) -> Content | None:
        return content_of(self.current) if self.current else None

    @cached_property
    def gains(self) -> list[str]:
        return powers.on_record(self._live, self.content)

    @cached_property
    def losses(self) -> list[str]:
        return powers.lost(self._live, self.content) if self._live else []

    @property
    def is_behind(self) -> bool:
        """Whether it might undo a version that its proposer has not seen."""
        return self.base != self.current

    @property
    def at_once(self) -> bool:
        return self.needs_no_review and not self.waits_for_tests

    @property
    def waits_for_tests(self) -> bool:
        return self.team.tests_required and not self.slug.startswith(AGENT_MARK)

    @cached_property
    def needs_no_review(self) -> bool:
        """Whether it is published without review.

        That is so in a team of one. With review off, it is so for new skills, and for changes by those who may edit
        the skill. It never is for one that `is_behind`, nor for what gains power and comes from a repository.
        Only a maintainer's own proposal hands a team secret to a tool unreviewed.
        """
        if self.is_behind or (self.origin and self.gains):
            return False
        if not self.team.memberships.exclude(user=self.actor).exists():
            return True
        had = self._live.tools if self._live else binding.ToolList([])
        if tool_powers.team_secrets_gained(had, self.content.tools) and not maintains(self.team.pk, self.actor):
            return False
        trusted = not (self.skill and self.current) or access.may_edit(self.skill, self.actor)
        return trusted and not self.team.review_required

    @property
    def earlier(self) -> Q:
        """The proposals that this would be a revision of."""
        if self.origin:
            return Q(skill__team=self.team, skill__slug=self.slug) & ~Q(origin="")
        same = Q(skill__slug=self.slug) | (Q(source=self.source) if self.source else Q())
        return Q(same, skill__team=self.team, proposer=self.actor, origin="")

    @cached_property
    def refusal(self) -> str:
        """Why it is no change, if it is none."""
        if self.current and self.content.is_that_of(self.current):
            return _("Nothing has changed: this is version %(number)s in %(team)s.") % {
                "number": self.current.number,
                "team": self.team,
            }
        last = Proposal.objects.filter(self.earlier).select_related("content").first()
        # A person may ask again after a no. A repository would do so each time that it is read.
        stands = last and (self.origin or (last.state == Proposal.State.OPEN and last.base == self.base))
        if last and stands and self.content.is_that_of(last.content):
            return _("Nothing has changed since this was last proposed.")
        return ""


def of_skill(team: Team, source: Skill, actor: User) -> Offer:
    """Freezes its tools for the team, so call it in a transaction."""
    _require_member(team, actor)
    if not (own := Skill.objects.filter(pk=source.pk, owner=actor, deleted_at=None).first()):
        raise PermissionDenied(_("Only a skill of your own can be proposed. Fork this one first."))
    files = StoredFiles(own.version)
    agent = lineups.for_team(own.agent, team, actor) if own.is_agent else None
    file, manifest = library.read(agent.text if agent else own.version.text, files, own.name)
    content = Content(file, files, manifest, _frozen(binding.bind([own], actor)[0], team, actor), agent)
    base = access.upstream_in(team, own)
    skill = base.skill if base else Skill.objects.filter(team=team, slug=own.slug).first()
    return Offer(team, actor, (skill or own).slug, content, skill, base or (skill.current if skill else None), own)


def of_content(
    team: Team,
    text: str,
    files: Mapping[str, bytes],
    *,
    actor: User,
    skill: Skill | None = None,
    base: SkillVersion | None = None,
    bindings: Mapping[str, str] = {},
    origin: str = "",
    slug: str = "",
) -> Offer:
    """As `proposals.propose_content`. Call it in a transaction."""
    _require_member(team, actor)
    refuse_agent(skill)
    file, manifest = library.read(text, files, skill.name if skill else slug)
    slug = skill.slug if skill else slugify(slug) or file.slug
    found = Skill.objects.filter(team=team, slug=slug).first()
    if (skill and skill != found) or (base and not (found and base.skill_id == found.pk and base.number)):
        raise ValidationError(_("That skill or version is not in the library of %(team)s.") % {"team": team})
    if found and not base and (origin or not skill):
        base = found.current
    if origin:
        tools = binding.look_up(file.granted_tools, BUILT_IN, {})
    else:
        meant = (base.bindings if base else {}) | dict(bindings)
        tools = binding.rebound(file.granted_tools, all_tools(actor), meant, actor)
    content = Content(file, files, manifest, _frozen(tools, team, actor))
    return Offer(team, actor, slug, content, found, base, origin=origin[:300])


def refuse_agent(skill: Skill | None) -> None:
    """Typed text could name skills that the team does not have."""
    if skill and skill.is_agent:
        raise PermissionDenied(
            _("A team's agent is not edited as a file. Fork it, change your copy, and propose that.")
        )


def _frozen(tools: binding.ToolList, team: Team, actor: User) -> binding.ToolList:
    entries = [(name, tool and freeze(tool, team, actor=actor)) for name, tool in tools.entries]
    return binding.ToolList(entries, binding.ToolList(entries).bindings)


def _require_member(team: Team, actor: User) -> None:
    if not role_in(team, actor):
        raise PermissionDenied(_("Only a team's members can propose skills to it."))
