"""What Microsoft Graph's resources have in common: their errors, their paging and their way with people."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from skillhub.connectors.clients.session import Fault, ServiceError, Session
from skillhub.engine.schema import Json

ORIGIN = "https://graph.microsoft.com"
ME = f"{ORIGIN}/v1.0/me"


class GraphSession(Session):
    provider, name = "microsoft", "Outlook"
    headers = {"Prefer": 'outlook.body-content-type="text"'}

    def fault(self, status: int, error: Json) -> Fault:
        code = str(error.get("code", ""))
        if code == "MailboxNotEnabledForRESTAPI":
            advice = _("This Microsoft account has no mailbox in the cloud. Connect another on the Connections page.")
            return Fault(advice, about_account=True)
        return self.lacks_permission() if code == "ErrorAccessDenied" else self.plain_fault(status, error, code)

    def next_page(self, first_url: str, page: Json) -> str:
        link: str = page.get("@odata.nextLink") or ""
        if link and not link.startswith(f"{ORIGIN}/"):  # The token would go with it.
            raise ServiceError("Outlook pointed to another site for the rest of the list.")
        return link


def recipients(addresses: Iterable[str]) -> list[Json]:
    return [{"emailAddress": {"address": each}} for each in addresses]


def person(recipient: Json | None, part: str = "address") -> str:
    """What is unset comes as null, at any depth."""
    return ((recipient or {}).get("emailAddress") or {}).get(part) or ""


def text_body(text: str) -> Json:
    return {"contentType": "text", "content": text}
