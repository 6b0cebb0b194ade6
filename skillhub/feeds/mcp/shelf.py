"""Finds and pages the packages that a feed serves."""

import re
from collections.abc import Callable

from django.db.models import QuerySet
from mcp.shared.exceptions import MCPError
from mcp_types import INVALID_PARAMS, PaginatedRequestParams

from skillhub.feeds import access, archives
from skillhub.feeds.models import Feed, Package
from skillhub.feeds.tasks import catch_up
from skillhub.library.files import StoredFiles

SKILLS_A_PAGE = 250  # The SDK's client follows 100 pages at most.
FILES_A_PAGE = 2500
_NAME = re.compile("[a-z0-9-]{1,64}")


def invalid(message: str) -> MCPError:
    return MCPError(INVALID_PARAMS, message)


def packages(feed: Feed, **wanted: object) -> QuerySet[Package]:
    catch_up(feed.team)
    return access.served_packages(feed.team).filter(**wanted)


def find(feed: Feed, name: str, **wanted: object) -> Package:
    if _NAME.fullmatch(name):
        named = access.served_packages(feed.team).filter(name=name, **wanted)
        # Catching up looks at the whole library, which a package that is current has no need of.
        if package := named.first() or packages(feed, name=name, **wanted).first():
            return package
    raise invalid("This library serves no such skill.")


def read(package: Package, path: str) -> bytes:
    if path not in package.manifest or not package.version:
        raise invalid(f"{package.name} has no such file.")
    return archives.content(package, StoredFiles(package.version), path)


def page(
    listed: QuerySet[Package], params: PaginatedRequestParams | None, files: Callable[[Package], int] = lambda _: 0
) -> tuple[list[Package], str | None]:
    """With the next cursor. That is a name, so approvals between two pages neither repeat nor hide a skill."""
    if (cursor := params.cursor if params else None) and not _NAME.fullmatch(cursor):
        raise invalid("This cursor did not come from this server. List again from the start.")
    taken: list[Package] = []
    room = FILES_A_PAGE
    for package in listed.filter(name__gt=cursor or "").order_by("name")[: SKILLS_A_PAGE + 1]:
        if len(taken) == SKILLS_A_PAGE or room <= 0:
            return taken, taken[-1].name
        taken.append(package)
        room -= files(package)
    return taken, None
