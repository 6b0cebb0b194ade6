"""Takes an erased person out of the rows that outlast them."""

import re

from django.db.models import Q

from skillhub.accounts.models import Notification, User
from skillhub.audit.models import Event
from skillhub.people.batches import each_of, ids_of
from skillhub.teams.models import Team

SOMEONE = "an erased person"
UNNAMED = {"what": "", "skill_name": "", "skill_id": None}
EVENTS_AT_ONCE = 5000


def forget(user: User) -> None:
    _unname_events(user)
    mention = _pattern_for(user.email)
    for event in each_of(Event.objects.filter(what__contains=user.email).only("what")):
        Event.objects.filter(pk=event.pk).update(what=mention.sub(SOMEONE, event.what)[:300])
    for notification in each_of(Notification.objects.filter(text__contains=user.email)):
        if re.search(mention.pattern, notification.text, re.ASCII):  # Chinese may leave no space around it.
            notification.delete()


def forget_team(team: Team, user: User) -> None:
    """For a team that goes with its last member. What others once did in it stays as it was."""
    for ids in ids_of(Event.objects.filter(Q(user=user) | Q(user=None), team_id=team.pk), EVENTS_AT_ONCE):
        Event.objects.filter(pk__in=ids).update(team_id=None, **UNNAMED)


def _pattern_for(email: str) -> re.Pattern[str]:
    """The address, but not as part of a longer one. Before it in brackets stands a name, which may have changed."""
    address = re.escape(email)
    return re.compile(rf"^.* \({address}(, unconfirmed)?\)|(?<![\w.'+-]){address}(?![\w-]|\.\w)")


def _unname_events(user: User) -> None:
    """That something was done stays in the log. What it was done to stays only if it is a team's or everyone's."""
    for ids in ids_of(Event.objects.filter(user=user), EVENTS_AT_ONCE):
        events = Event.objects.filter(pk__in=ids)
        events.filter(Q(team_id=None) | Q(kind="feed")).exclude(kind="admin").update(**UNNAMED)
        events.update(user=None, call_id=None)
