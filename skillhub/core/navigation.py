from functools import lru_cache

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils.encoding import iri_to_uri
from django.utils.http import url_has_allowed_host_and_scheme

MAX_NEXT = 2000


@lru_cache(maxsize=4096)
def path_to(name: str, *arguments: object) -> str:
    """`reverse` with a memory, for the rows of a list."""
    return reverse(name, args=arguments)


def next_path(request: HttpRequest) -> str:
    """Where to go afterwards, if it is a path on this site."""
    path = request.POST.get("next") or request.GET.get("next", "")
    is_local = path.startswith("/") and len(path) <= MAX_NEXT and url_has_allowed_host_and_scheme(path, None)
    return iri_to_uri(path) if is_local else ""


def site_origin(request: HttpRequest) -> str:
    """For an address that leaves the page. Behind a proxy, the request's own may not be the public one."""
    return settings.PUBLIC_ORIGIN or f"{request.scheme}://{request.get_host()}"
