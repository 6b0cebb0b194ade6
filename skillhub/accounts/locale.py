"""A user's language and time zone."""

import re
import zoneinfo
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache

from django.conf import settings
from django.utils import timezone, translation
from django.utils.translation.trans_real import parse_accept_lang_header

from skillhub.accounts.models import User

ZONE_COOKIE = "skillhub_zone"  # Set by page.js.
zone_names = cache(zoneinfo.available_timezones)


def first_language(accept_language: str) -> str:
    tags = (tag for tag, _ in parse_accept_lang_header(accept_language))
    return next((tag for tag in tags if re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]{1,8}){0,3}", tag)), "")


@lru_cache(maxsize=256)
def interface_language(language: str) -> str:
    try:
        return translation.get_supported_language_variant(language)
    except LookupError:
        return settings.LANGUAGE_CODE


@contextmanager
def speaking_to(user: User) -> Iterator[None]:
    """Texts and times made in here are as this user reads them."""
    with translation.override(interface_language(user.language)), timezone.override(user.time_zone):
        yield


def follow_browser(user: User, *, time_zone: str = "", language: str = "") -> None:
    changes = {}
    if time_zone not in ("", user.time_zone) and not user.time_zone_is_chosen and time_zone in zone_names():
        changes["time_zone"] = user.time_zone = time_zone
    if language not in ("", user.language) and not user.language_is_chosen:
        changes["language"] = user.language = language
    for column, value in changes.items():  # A choice made meanwhile, in another tab, stands.
        User.objects.filter(pk=user.pk, **{f"{column}_is_chosen": False}).update(**{column: value})


def choose(user: User, *, time_zone: str, language: str) -> None:
    """An empty one follows the browser again."""
    user.time_zone, user.time_zone_is_chosen = time_zone or user.time_zone, bool(time_zone)
    user.language, user.language_is_chosen = language or user.language, bool(language)
    user.save(update_fields=["time_zone", "time_zone_is_chosen", "language", "language_is_chosen"])
