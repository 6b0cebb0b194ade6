"""The database, for the subcommands that need it."""

import os
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from skillhub.accounts.models import User


def read_settings() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "skillhub.settings"
    django.setup()


def open_instance() -> None:
    read_settings()
    from skillhub.server.prepare import prepare_database

    prepare_database()


def load_tools_alone() -> None:
    """The built-in tools import models. This lets them, with no data folder and no database."""
    import django
    from django.conf import settings

    if not settings.configured:
        apps = ["accounts", "audit", "teams", "connectors", "files", "tools", "tools.sandbox", "personal"]
        apps += [f"personal.{app}" for app in ("contacts", "events", "health", "reminders")]
        of_django = [f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions")]
        settings.configure(
            INSTALLED_APPS=[*of_django, *(f"skillhub.{app}" for app in apps)], AUTH_USER_MODEL="accounts.User"
        )
        django.setup()


def user_named(email: str) -> "User":
    from skillhub.accounts.models import User

    try:
        return User.objects.get_by_natural_key(email)
    except User.DoesNotExist:
        raise click.ClickException(f"There is no user {email}. Add one with `skillhub adduser`.") from None
