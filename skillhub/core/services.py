"""Requests to the services that Skillhub itself knows: Google, Microsoft and the search engines."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from skillhub.core import guarded


def address(url: str) -> str:
    """The address to use for one from the service's documentation. An administrator can redirect a whole origin."""
    origin = guarded.origin(url)
    return settings.SERVICE_URLS[origin] + url[len(origin) :] if origin in settings.SERVICE_URLS else url


def request(method: str, url: str, **options: Any) -> guarded.Response:
    """As `guarded.request`. Hosts that the administrator chose for a service may be private."""
    chosen = [urlsplit(each).netloc for each in (*settings.SERVICE_URLS.values(), settings.SEARXNG_URL) if each]
    return guarded.request(method, address(url), internal_hosts=chosen, **options)
