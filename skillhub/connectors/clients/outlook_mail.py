"""The user's Outlook mailbox."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from skillhub.accounts.models import User
from skillhub.connectors.clients.graph import ME, GraphSession, person, recipients, text_body
from skillhub.connectors.clients.session import ServiceError, address
from skillhub.engine.schema import Json

MAILBOX_SCOPES, SEND_SCOPES = ("Mail.ReadWrite",), ("Mail.Send",)
MESSAGES = f"{ME}/messages"
MAX_SEARCH_RESULTS = 1000
_FOLDERS = {"sent": "sentitems", "junk": "junkemail", "deleted": "deleteditems"}
_FIELDS = "subject,from,toRecipients,ccRecipients,receivedDateTime,isRead,isDraft,hasAttachments"
# A filter must open with the property that the list is sorted by.
_UNREAD = "receivedDateTime ge 1900-01-01T00:00:00Z and isRead eq false"


@dataclass(frozen=True, kw_only=True)
class Letter:
    """A mail to write."""

    to: tuple[str, ...]
    cc: tuple[str, ...]
    bcc: tuple[str, ...]
    subject: str
    body: str


@dataclass(frozen=True, kw_only=True)
class Mail:
    id: str
    sender: str
    sender_name: str  # Whatever the sender chose.
    to: tuple[str, ...]
    cc: tuple[str, ...]
    subject: str
    text: str  # In a list, only its first lines.
    received_at: datetime
    is_unread: bool
    is_draft: bool
    has_attachments: bool


class Mailbox:
    def __init__(self, user: User, seconds: float) -> None:
        self._user, self._seconds = user, seconds
        self._session = GraphSession(user, MAILBOX_SCOPES, seconds)

    def list(self, *, folder: str, query: str, only_unread: bool, page_size: int) -> Iterator[Mail]:
        """Newest first. With no folder, it covers them all."""
        options: dict[str, object] = {"$select": f"{_FIELDS},bodyPreview", "$top": page_size}
        if query:  # A search comes sorted, and takes neither an order nor a filter.
            options["$search"] = '"{}"'.format(query.replace("\\", "\\\\").replace('"', '\\"'))
        else:
            options |= {"$orderby": "receivedDateTime desc", "$filter": _UNREAD if only_unread else ""}
        base = f"{ME}/mailFolders/{_FOLDERS.get(folder, folder)}/messages" if folder else MESSAGES
        for count, mail in enumerate(map(_mail, self._session.items(address(base, query=options), "value")), 1):
            if mail.is_unread or not only_unread:
                yield mail
            if query and count == MAX_SEARCH_RESULTS:
                raise ServiceError(f"Outlook gives only {MAX_SEARCH_RESULTS:,} results of a search. Narrow it down.")

    def get(self, message_id: str) -> Mail | None:
        record = self._session.get(address(MESSAGES, message_id, {"$select": f"{_FIELDS},body"}))
        return _mail(record) if record else None

    def draft(self, letter: Letter) -> None:
        self._session.send("POST", MESSAGES, _message(letter))

    def send(self, letter: Letter) -> None:
        """Graph cannot spot a repeat, so once this may have arrived it is never tried again."""
        session = GraphSession(self._user, SEND_SCOPES, self._seconds)
        session.send("POST", f"{ME}/sendMail", {"message": _message(letter)})


def _message(letter: Letter) -> Json:
    people = {"toRecipients": letter.to, "ccRecipients": letter.cc, "bccRecipients": letter.bcc}
    message: Json = {name: recipients(addresses) for name, addresses in people.items() if addresses}
    return message | {"subject": letter.subject, "body": text_body(letter.body)}


def _mail(record: Json) -> Mail:
    return Mail(
        id=record["id"],
        sender=person(record.get("from")),
        sender_name=person(record.get("from"), "name"),
        to=tuple(map(person, record.get("toRecipients") or ())),
        cc=tuple(map(person, record.get("ccRecipients") or ())),
        subject=record.get("subject") or "",
        text=(record.get("body") or {}).get("content") or record.get("bodyPreview") or "",
        received_at=datetime.fromisoformat(record["receivedDateTime"]),
        is_unread=not record.get("isRead"),
        is_draft=bool(record.get("isDraft")),
        has_attachments=bool(record.get("hasAttachments")),
    )
