"""An administrator has no place in a team but the one that it gives them."""

from django.db.models import Case, Count, Q, QuerySet, When
from django.db.models.functions import Lower

from skillhub.accounts.models import User
from skillhub.core.text import storable
from skillhub.teams.models import MAINTAINING, MANAGES, Membership, Role, Team


def teams_of(user: User) -> QuerySet[Team]:
    return Team.objects.filter(memberships__user=user)


def role_in(team: Team | int, user: User) -> str:
    """Empty for someone outside the team."""
    return Membership.objects.filter(team=team, user=user).values_list("role", flat=True).first() or ""


def maintains(team: Team | int, user: User) -> bool:
    return role_in(team, user) in MAINTAINING


def memberships_of(user: User) -> QuerySet[Membership]:
    return user.memberships.select_related("team", "added_by").order_by("accepted", Lower("team__name"), "pk")


def sized_memberships(user: User) -> QuerySet[Membership]:
    return memberships_of(user).annotate(size=Count("team__memberships"))


def is_last_owner(member: Membership) -> bool:
    others = Membership.objects.filter(team=member.team_id, role=Role.OWNER, user__is_active=True).exclude(pk=member.pk)
    return member.role == Role.OWNER and not others.exists()


def members_of(team: Team, query: str = "") -> QuerySet[Membership]:
    """Owners first. Someone who has not accepted is known only by the address that was typed to add them."""
    query = storable(query).strip()
    matching = Q(user__email__icontains=query) | Q(user__name__icontains=query, accepted=True)
    rank = Case(*(When(role=role, then=place) for place, role in enumerate(Role)))
    return team.memberships.filter(matching if query else Q()).select_related("user").order_by(rank, "user__email")


def roles_to_offer(role: str) -> list[Role]:
    """What someone of this role may add or invite people as. Only someone who has accepted can become an owner."""
    return [each for each in (Role.MEMBER, Role.MAINTAINER) if each in MANAGES.get(role, ())]
