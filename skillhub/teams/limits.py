"""Anyone can make a team and add others to it, so each step has a ceiling."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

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
        raise ValidationError(
            _("You are in %(limit)s teams, which is the limit. Leave one first.") % {"limit": MAX_TEAMS}
        )


def check_room_for_member(team: Team) -> None:
    if team.memberships.count() >= MAX_MEMBERS:
        raise ValidationError(
            _("%(team)s has %(limit)s members, which is the limit.") % {"team": team, "limit": f"{MAX_MEMBERS:,}"}
        )


def check_addition(user: User, actor: User) -> None:
    # From the audit log, which neither removing the person nor deleting the team resets.
    since = timezone.now() - timedelta(days=1)
    recent = Event.objects.filter(user=actor, kind="team", action="member_added", at__gt=since)
    if recent.count() >= MAX_ADDITIONS_A_DAY:
        problem = _("You have added %(limit)s people in a day.") % {"limit": f"{MAX_ADDITIONS_A_DAY:,}"}
    elif recent.filter(what=user.email).count() >= MAX_ADDITIONS_OF_ONE_PERSON_A_DAY:
        problem = _("You have added %(email)s %(limit)s times in a day.") % {
            "email": user.email,
            "limit": MAX_ADDITIONS_OF_ONE_PERSON_A_DAY,
        }
    elif user.memberships.filter(accepted=False).count() >= MAX_UNANSWERED:
        problem = _("%(email)s has yet to answer %(limit)s teams.") % {"email": user.email, "limit": MAX_UNANSWERED}
    else:
        return
    raise ValidationError(_("%(problem)s Send an invitation link instead.") % {"problem": problem})
