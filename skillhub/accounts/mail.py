"""Mail from Skillhub itself. Its links start with SKILLHUB_URL, never with a request's Host header."""

import logging
from concurrent.futures import ThreadPoolExecutor

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext as _

from skillhub.accounts import limits
from skillhub.accounts.limits import Limit

log = logging.getLogger(__name__)
# Not in the request, whose time would show whether the address has an account; not in the queue: a link is a secret.
_senders = ThreadPoolExecutor(2, thread_name_prefix="mail")


def is_set_up() -> bool:
    return bool(settings.EMAIL_HOST)


def count_request(request: HttpRequest, address: str) -> None:
    """For mail that a stranger can ask for. It counts the same whether or not any is sent."""
    client = limits.client_of(request)
    limits.spend(
        [Limit(f"mail to {address.lower()}", 3, 15), Limit(f"mail from {client}", 30, 60)],
        _("Too many requests for mail."),
    )


def _deliver(address: str, subject: str, body: str) -> None:
    try:
        send_mail(subject, body, None, [address])
    except Exception as error:
        # The server's own words could quote the message.
        cause = f"{type(error).__name__} {getattr(error, 'smtp_code', '')}".strip()
        log.error("Mail could not be sent (%s). Check SKILLHUB_SMTP_URL and SKILLHUB_MAIL_FROM.", cause)


def send(address: str, subject: str, text: str, path: str) -> None:
    """Word it inside `speaking_to` the reader, if they have an account."""
    if is_set_up():
        body = f"{text}\n\n{settings.PUBLIC_ORIGIN}{path}\n"
        transaction.on_commit(lambda: _senders.submit(_deliver, address, subject, body), robust=True)
