"""An address that someone typed. Services put keys in paths and queries, so only its origin is shown or stored."""

import re
from urllib.parse import unquote, urlsplit

from django.utils.crypto import salted_hmac

from skillhub.accounts.keys import lasting_secret
from skillhub.core import guarded
from skillhub.transfer import github

_KEY_LIKE = re.compile(r"^(?=.*\d)[^.]{16}|[^\W_]{20}")


def whole(typed: str) -> str:
    """As a URL, or "" if it cannot be one."""
    url = re.sub(r"^(?:ssh://)?git@github\.com[:/]", "github.com/", typed.strip())
    if github.is_shorthand(short := url.rstrip("/")):
        url = f"github.com/{short}"
    if "://" not in url and re.match(r"[\w-]+(\.[\w-]+)+(:\d+)?(/|$)", url):
        url = f"https://{url}"
    try:
        urlsplit(url)
    except ValueError:
        return ""
    return url if guarded.origin(url) else ""


def label_of(url: str) -> str:
    place = github.place_of(url)
    return place.label if place else guarded.origin(url)


def identity_of(url: str) -> str:
    """The same for the same address, but of no use for reaching it."""
    parts = urlsplit(url)
    private = f"{parts.path}?{parts.query}"
    fingerprint = salted_hmac("skillhub.transfer", private, lasting_secret(), algorithm="sha256").hexdigest()
    return f"{guarded.origin(url)}/… ({fingerprint[:12]})"


def last_steps(url: str) -> tuple[str, str]:
    """The folder and the file, to name a skill that has no name. Either is empty if it could be a key."""
    folder, file = (unquote(step) for step in f"/{urlsplit(url).path}".split("/")[-2:])
    return _if_plain(folder, r"\w[\w -]*"), _if_plain(file, r"\w[\w .-]*\.[A-Za-z]{2,8}")


def _if_plain(step: str, form: str) -> str:
    return step if len(step) < 100 and re.fullmatch(form, step) and not _KEY_LIKE.search(step) else ""
