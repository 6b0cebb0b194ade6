"""Who sees, edits and reviews what in a team's library."""

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from skillhub.accounts.models import User
from skillhub.library.access import team_ids, with_enabled
from skillhub.library.models import IS_AGENT, Skill, SkillVersion
from skillhub.sharing.models import Listing, Proposal
from skillhub.teams.access import maintains
from skillhub.teams.models import MAINTAINING, Membership, Team

Editor = Listing.editors.through


def library_skills(user: User) -> QuerySet[Skill]:
    """The published skills of the user's teams, withdrawn ones included, at their newest, each with `enabled`."""
    return with_enabled(Skill.objects.filter(team__in=team_ids(user), current__isnull=False), user)


def versions_of(skill: Skill) -> QuerySet[SkillVersion]:
    """Newest first, without the contents of proposals."""
    return skill.versions.filter(number__gt=0).order_by("-number")


def approved_versions(team: Team | int) -> QuerySet[SkillVersion]:
    """The current version of each skill that is not withdrawn. Agents mean nothing outside Skillhub."""
    return SkillVersion.objects.filter(
        pk__in=Skill.objects.filter(~IS_AGENT, team=team, withdrawn=False).values("current")
    )


def upstream_in(team: Team, source: Skill) -> SkillVersion | None:
    """The team's version that a user's own skill was forked from, or last published as."""
    if source.upstream and source.upstream.skill.team_id == team.pk:
        return source.upstream
    last = Proposal.objects.filter(source=source, skill__team=team, published__isnull=False).first()
    return last.published if last else None


def may_edit(skill: Skill, user: User) -> bool:
    """The team's owners and maintainers, and the skill's editors. Its first proposer is its first editor."""
    if not skill.team_id:
        return False
    return maintains(skill.team_id, user) or Editor.objects.filter(listing=skill.pk, user=user).exists()


def visible_proposals(user: User) -> QuerySet[Proposal]:
    return Proposal.objects.filter(skill__team__in=team_ids(user))


def inbox(user: User) -> QuerySet[Proposal]:
    """The open ones that are the user's to decide.

    Owners and maintainers review anything; a skill's editors review changes to it that gain no power. Nobody reviews
    their own proposal while someone else could.
    """
    # Every page counts these. They are few, and given a join, PostgreSQL would read every skill to find theirs.
    team = Subquery(Skill.objects.filter(pk=OuterRef("skill")).order_by().values("team"))
    mine, others = Q(user=user), ~Q(user=user) & Q(user__is_active=True)
    visible = Proposal.objects.alias(team=team).filter(team__in=team_ids(user), state=Proposal.State.OPEN)
    return visible.filter(_has_reviewer(mine), ~Q(proposer=user) | ~_has_reviewer(others))


def _has_reviewer(who: Q) -> Q:
    maintainer = Exists(Membership.objects.filter(who, team=OuterRef("team"), role__in=MAINTAINING))
    editor = Exists(Editor.objects.filter(who, listing=OuterRef("skill")))
    return Q(maintainer) | Q(editor, gains=[])


def reviewer_ids(proposal: Proposal) -> set[int]:
    """Everyone whose `inbox` it is in while it is open."""
    maintainers = Membership.objects.filter(team=proposal.skill.team_id, role__in=MAINTAINING, user__is_active=True)
    found = set(maintainers.values_list("user", flat=True))
    if not proposal.gains:
        found.update(
            Editor.objects.filter(listing=proposal.skill_id, user__is_active=True).values_list("user", flat=True)
        )
    return {each for each in found if each != proposal.proposer_id} or found


def may_review(proposal: Proposal, user: User) -> bool:
    """Whether it waits for a decision that the user may make."""
    return inbox(user).filter(pk=proposal.pk).exists()


def may_close(proposal: Proposal, user: User) -> bool:
    """Its proposer, or an owner or maintainer."""
    return proposal.proposer_id == user.pk or maintains(proposal.skill.team_id or 0, user)
