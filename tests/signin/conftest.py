from contextlib import closing

import pytest
from django.db import transaction

from skillhub.accounts import actions
from tests.signin.steps import ORIGIN
from tests.support.smtp import MailServer
from tests.support.users import signed_in


@pytest.fixture
def join(db, settings):

    settings.PUBLIC_ORIGIN = ORIGIN
    actions.open_instance()
    return signed_in


@pytest.fixture
def ada(join):
    return join("ada")


@pytest.fixture
def root(join):
    return join("root", is_admin=True)


@pytest.fixture
def mail(settings, monkeypatch):
    with closing(MailServer()) as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = "hub", "p@ss/word"
        settings.DEFAULT_FROM_EMAIL = "hub@example.com"
        monkeypatch.setattr(transaction, "on_commit", lambda work, **_: work())  # A test's transaction never commits.
        yield server
