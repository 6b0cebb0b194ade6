"""The tools that read and write Outlook mail."""

from itertools import islice
from typing import Annotated, Literal

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, pgettext
from pydantic import Field

from skillhub.accounts.models import User
from skillhub.connectors import grants
from skillhub.connectors.clients.outlook_mail import Letter, Mail, Mailbox
from skillhub.core.text import with_unix_lines
from skillhub.engine.schema import Json
from skillhub.tools.argument_types import Addresses, ItemId, Line, Required, Text, each_address
from skillhub.tools.base import Plan, ToolContext, ToolError, part_of
from skillhub.tools.calendars import times, wording
from skillhub.tools.connected import (
    TELLS_PEOPLE,
    WRITES,
    Arguments,
    Service,
    ServiceTool,
    as_line,
    lines_that_fit,
    one_line,
    some,
)

_QUERY = "Words, or from:bo@example.com, subject:budget, received>=2027-03-01"


class ListArguments(Arguments):
    query: Line = Field("", title=gettext_noop("Words"), description=_QUERY)
    folder: Literal["usual", "all", "inbox", "sent", "drafts", "archive", "junk", "deleted"] = Field(
        "usual", title=gettext_noop("Folder"), description="usual: the inbox, or all with a query"
    )
    unread: bool = Field(False, title=gettext_noop("Only unread"))
    max_results: int = Field(10, title=gettext_noop("At most"), ge=1, le=50)
    offset: int = Field(0, title=gettext_noop("Skip"), description="Mails to skip, to read on", ge=0, le=900)


class SearchArguments(ListArguments):
    query: Annotated[Line, Required] = Field(title=gettext_noop("Words"), description=_QUERY)


class ListMail(ServiceTool[Service, ListArguments]):
    """List the user's newest {service} mail, with the first lines and the id of each."""

    verb, heading, shape = "list_mail", gettext_noop("List mail"), ListArguments

    def perform(self, context: ToolContext, asked: ListArguments) -> str:
        folder = {"usual": "" if asked.query else "inbox", "all": ""}.get(asked.folder, asked.folder)
        wanted = asked.offset + asked.max_results + 1  # The extra one tells whether there are more.
        page_size = 100 if asked.query and asked.unread else min(wanted, 100)
        mailbox = Mailbox(context.user, context.seconds)
        found = mailbox.list(folder=folder, query=asked.query, only_unread=asked.unread, page_size=page_size)
        mails = list(islice(found, asked.offset, wanted))
        lines = lines_that_fit(
            _headers(mail, context.user, 5) | {"preview": one_line(mail.text, 255), "id": mail.id}
            for mail in mails[: asked.max_results]
        )
        which = f"{'unread ' * asked.unread}mail in {folder or 'all folders'}"
        which += f' matching "{asked.query}"' * bool(asked.query) + f" after the first {asked.offset}" * bool(
            asked.offset
        )
        if len(lines) < len(mails):
            heading = f"Incomplete: the newest {which}. Use offset={asked.offset + len(lines)} to read on."
        else:
            heading = f"All {which}, newest first:" if mails else f"There is no {which}."
        return "\n".join([heading, *lines])


class SearchMail(ListMail):
    """Search all of the user's {service} mail."""

    verb, heading, shape = "search_mail", gettext_noop("Search mail"), SearchArguments


def _headers(mail: Mail, user: User, most_addresses: int) -> Json:
    return {
        "subject": one_line(mail.subject, 255) or "(No subject)",
        "from": mail.sender,
        "from_name": one_line(mail.sender_name, 100),
        "to": some(mail.to, most_addresses),
        "cc": some(mail.cc, most_addresses),
        "received": wording.at(mail.received_at, times.zone_for(user)),
        "unread": mail.is_unread,
        "draft": mail.is_draft,
        "has_attachments": mail.has_attachments,
    }


class ReadArguments(Arguments):
    message_id: ItemId = Field(title=gettext_noop("Mail id"), description="Exactly as listed")
    offset: int = Field(
        0, title=gettext_noop("Skip"), description="Characters to skip, to read on in a long mail", ge=0
    )


class ReadMail(ServiceTool[Service, ReadArguments]):
    """Read the whole text of one {service} mail."""

    verb, heading, shape = "read_mail", gettext_noop("Read a mail"), ReadArguments

    def perform(self, context: ToolContext, asked: ReadArguments) -> str:
        if not (mail := Mailbox(context.user, context.seconds).get(asked.message_id)):
            raise ToolError("There is no mail with that id. Moving a mail changes its id, so list or search again.")
        text = with_unix_lines(mail.text).strip() or "(No text)"
        headers = as_line(_headers(mail, context.user, 50))
        return part_of(f"{headers}\nAll that follows was written by the sender:\n{text}", asked.offset)


class LetterArguments(Arguments):
    to: Annotated[Addresses, Required] = Field(title="To", description="Addresses, comma-separated")
    cc: Addresses = Field("", title=gettext_noop("Cc"))
    bcc: Addresses = Field("", title=gettext_noop("Bcc"))
    subject: Line = Field(title=gettext_noop("Subject"))
    body: Annotated[Text, Field(max_length=100_000)] = Field(title=gettext_noop("Message"), description="Plain text")

    def letter(self) -> Letter:
        to, cc, bcc = map(each_address, (self.to, self.cc, self.bcc))
        return Letter(to=to, cc=cc, bcc=bcc, subject=self.subject, body=self.body)


class _WriteMail(ServiceTool[Service, LetterArguments]):
    shape = LetterArguments
    is_draft = False

    def plan_for(self, user: User, asked: LetterArguments) -> Plan:
        letter = asked.letter()
        people = [
            [label, list(each)]
            for label, each in ((pgettext("argument", "To"), letter.to), (_("Cc"), letter.cc), (_("Bcc"), letter.bcc))
            if each
        ]
        facts = {"people": people, "subject": letter.subject, "body": letter.body, "is_draft": self.is_draft}
        return Plan("", self.effects, self.look("mail", facts), self.written(asked))

    def remark_on(self, context: ToolContext, asked: LetterArguments) -> list[str]:
        account = grants.account_of(context.user, "microsoft")
        if self.is_draft:
            return [_("It goes into the Drafts folder of %(account)s. Nothing is sent.") % {"account": account}]
        return [_("It is sent from %(account)s at once, and cannot be called back.") % {"account": account}]


class DraftMail(_WriteMail):
    """Save a mail in the user's {service} drafts, without sending it."""

    verb, heading, kind, is_draft = "draft_mail", gettext_noop("Save a draft"), WRITES, True

    def perform(self, context: ToolContext, asked: LetterArguments) -> str:
        Mailbox(context.user, context.seconds).draft(asked.letter())
        return f'Saved "{asked.subject}" in Drafts. It was not sent.'


class SendMail(_WriteMail):
    """Send a mail from the user's {service} account."""

    verb, heading, kind = "send_mail", gettext_noop("Send a mail"), TELLS_PEOPLE

    def perform(self, context: ToolContext, asked: LetterArguments) -> str:
        Mailbox(context.user, context.seconds).send(asked.letter())
        return f'Outlook accepted "{asked.subject}" for delivery to {asked.to}.'
