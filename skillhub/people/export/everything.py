from collections.abc import Iterator

from skillhub.accounts.models import User
from skillhub.activity import export as audit_csv
from skillhub.activity.access import own_events
from skillhub.people.export import chats, files, records, skills
from skillhub.people.export.archive import Entry, json_of, zipped
from skillhub.personal.events.ics.text import as_file
from skillhub.personal.events.stores.local import LocalStore
from skillhub.personal.health import exporting as health

PROFILE = "email name is_admin language time_zone created_at last_login"


def export(user: User) -> Iterator[bytes]:
    """All of a user's data as a zip, in pieces. Between two pieces it holds no cursor and no transaction."""
    for piece in zipped(_entries(user)):
        if not User.objects.filter(pk=user.pk, is_active=True).exists():
            return
        yield piece


def _entries(user: User) -> Iterator[Entry]:
    yield "profile.json", [json_of(records.columns_of(user, PROFILE))]
    for part in (records.records, skills.skills, skills.drafts, chats.chats, files.files):
        yield from part(user)
    yield "calendar.ics", map(str.encode, as_file(LocalStore(user).texts()))
    yield "health/days.csv", health.as_csv(user)
    yield "audit.csv", audit_csv.chunks(own_events(user).order_by("-pk"), user)
