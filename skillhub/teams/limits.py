"""Anyone can make a team and add others to it, so each step has a ceiling."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.utils import timezone

from skillhub.accounts.models import User
from skillhub.audit.models import Event
from skillhub.teams.models import Team

MAX_TEAMS = 100
MAX_UNANSWERED = 50  # Counted apart, so that others cannot use up someone's room for teams.
MAX_MEMBERS = 2000
MAX_ADDITIONS_A_DAY = 2000
MAX_ADDITIONS_OF_ONE_PERSON_A_DAY = 20
MAX_INVITATIONS = 100
MAX_BLOCKS = 500


def check_room_for_team(user: User) -> None:
    if user.memberships.filter(accepted=True).count() >= MAX_TEAMS:
        raise ValidationError(f"You are in {MAX_TEAMS} teams, which is the limit. Leave one first.")


def check_room_for_member(team: Team) -> None:
    if team.memberships.count() >= MAX_MEMBERS:
        raise ValidationError(f"{team} has {MAX_MEMBERS:,} members, which is the limit.")


def check_addition(user: User, actor: User) -> None:
    # From the audit log, which neither removing the person nor deleting the team resets.
    since = timezone.now() - timedelta(days=1)
    recent = Event.objects.filter(user=actor, kind="team", action="member_added", at__gt=since)
    if recent.count() >= MAX_ADDITIONS_A_DAY:
        problem = f"You have added {MAX_ADDITIONS_A_DAY:,} people in a day."
    elif recent.filter(what=user.email).count() >= MAX_ADDITIONS_OF_ONE_PERSON_A_DAY:
        problem = f"You have added {user.email} {MAX_ADDITIONS_OF_ONE_PERSON_A_DAY} times in a day."
    elif user.memberships.filter(accepted=False).count() >= MAX_UNANSWERED:
        problem = f"{user.email} has yet to answer {MAX_UNANSWERED} teams."
    else:
        return
    raise ValidationError(f"{problem} Send an invitation link instead.")
