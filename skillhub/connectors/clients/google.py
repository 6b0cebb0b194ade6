"""What Google's APIs have in common: their errors and their paging."""

from http import HTTPStatus
from urllib.parse import quote

from django.utils.translation import gettext as _

from skillhub.connectors.clients.session import Fault, Session
from skillhub.engine.schema import Json

ORIGIN = "https://www.googleapis.com"


class GoogleSession(Session):
    provider, name = "google", "Google"

    def fault(self, status: int, error: Json) -> Fault:
        reasons = {each.get("reason") for each in (*error.get("errors", ()), *error.get("details", ()))}
        if reasons & {"rateLimitExceeded", "userRateLimitExceeded"}:  # These also come as a 403.
            status = HTTPStatus.TOO_MANY_REQUESTS
        if reasons & {"insufficientPermissions", "ACCESS_TOKEN_SCOPE_INSUFFICIENT"}:
            return self.lacks_permission()
        if reasons & {"accessNotConfigured", "SERVICE_DISABLED"}:
            advice = _("An administrator must enable this API in the Google Cloud project that Skillhub uses.")
            return Fault(advice, about_account=True)
        if status == HTTPStatus.PRECONDITION_FAILED:
            return Fault("Someone changed this at the same moment, so nothing was saved. Look at it again.")
        return self.plain_fault(status, error, "")

    def next_page(self, first_url: str, page: Json) -> str:
        return f"{first_url}&pageToken={quote(token, safe='')}" if (token := page.get("nextPageToken")) else ""
