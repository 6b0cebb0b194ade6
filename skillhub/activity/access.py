"""Who reads which part of the audit log, and how much of each event."""

import json
from dataclasses import dataclass
from datetime import datetime

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from skillhub.accounts.models import User, unconfirmed
from skillhub.activity import words
from skillhub.audit.models import Event
from skillhub.chat.access import own_calls
from skillhub.library.models import Skill
from skillhub.teams.access import maintains
from skillhub.teams.models import Team

OPEN_TO_MEMBERS = ("skill", "proposal", "team")


def own_events(user: User) -> QuerySet[Event]:
    return Event.objects.filter(user=user)


def team_events(team: Team, member: User) -> QuerySet[Event]:
    events = Event.objects.filter(team_id=team.pk)
    return events if maintains(team, member) else events.filter(kind__in=OPEN_TO_MEMBERS)


def all_events(user: User) -> QuerySet[Event]:
    if not user.is_admin:
        raise PermissionDenied(_("Only an administrator reads the whole audit log."))
    return Event.objects.all()


@dataclass(frozen=True)
class Line:
    """An event as one viewer may read it."""

    id: int
    at: datetime
    who: str
    kind: str
    action: str
    what: str
    skill_id: int | None
    skill: str
    version: int | None
    outcome: str
    team: str
    chat: str = ""
    arguments: str = ""
    result: str = ""

    @property
    def deed(self) -> str:
        return _(words.english_deed(self.kind, self.action))

    @property
    def what_in_words(self) -> str:
        return words.subject(self.action, self.what)

    @property
    def outcome_in_words(self) -> str:
        return words.outcome(self.outcome)


def lines(events: QuerySet[Event], viewer: User, limit: int) -> list[Line]:
    """The viewer's own calls come with their content, for as long as the chat is kept."""
    page = list(events[:limit])
    users = User.objects.filter(pk__in={each.user_id or 0 for each in page}).values_list(
        "pk", "email", "address_confirmed"
    )
    emails = {pk: email if is_confirmed else unconfirmed(email) for pk, email, is_confirmed in users}
    teams = dict(Team.objects.filter(pk__in={each.team_id or 0 for each in page}).values_list("pk", "name"))
    skills = Skill.objects.filter(pk__in={each.skill_id or 0 for each in page}).order_by()
    built_in = {pk for pk, *holders in skills.values_list("pk", "owner", "team") if not any(holders)}
    mine = [each.call_id for each in page if each.call_id and each.user_id == viewer.pk]
    calls = own_calls(viewer).only("tool", "arguments", "result", "turn__chat_id").in_bulk(mine)

    def line(event: Event) -> Line:
        what, skill, content = event.what, event.skill_name, ("", "", "")
        if event.user_id != viewer.pk and event.skill_id and not event.team_id and event.skill_id not in built_in:
            what, skill = "" if event.kind == "skill" else what, _("A private skill")
        if call := calls.get(event.call_id):
            what, arguments = call.tool, json.dumps(call.arguments, ensure_ascii=False)
            content = str(call.turn.chat_id), arguments, call.result
        who = emails.get(event.user_id or 0, "")
        team = teams.get(event.team_id, _("A deleted team")) if event.team_id else ""
        about = event.skill_id, skill, event.skill_version, event.outcome, team
        return Line(event.pk, event.at, who, event.kind, event.action, what, *about, *content)

    return [*map(line, page)]
