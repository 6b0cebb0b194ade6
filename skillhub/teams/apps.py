import logging
import re

from django.apps import AppConfig


def _without_invitation(record: logging.LogRecord) -> bool:
    record.msg, record.args = re.sub(r"/invitations/\w{16,}", "/invitations/…", record.getMessage()), ()
    return True


class TeamsConfig(AppConfig):
    name = "skillhub.teams"

    def ready(self) -> None:
        for name in ("django.request", "django.security.csrf"):  # Both name the path of a request that failed.
            logging.getLogger(name).addFilter(_without_invitation)
