"""The well-known index and the Claude Code marketplace."""

from http import HTTPStatus
from typing import Any

import orjson
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.utils.cache import get_conditional_response, set_response_etag
from django.views.decorators.http import require_safe

from skillhub.core.navigation import site_origin
from skillhub.feeds import allowance, grants
from skillhub.feeds.commands import why_no_marketplace
from skillhub.feeds.tasks import catch_up
from skillhub.feeds.views.replies import ASK_AGAIN, admit, for_agents, refusal
from skillhub.sharing.access import approved_versions
from skillhub.teams.models import Team

SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"


@for_agents
@require_safe
def index(request: HttpRequest) -> HttpResponseBase:
    feed = admit(request, allowance.LISTING)
    granter, address = grants.Granter(feed, "skill", grants.soon()), reverse("feeds:skill")
    skills = [
        {
            "name": name,
            "description": description,
            "type": "archive",
            "url": f"{address}?grant={granter.grant(version_id)}",
            "digest": f"sha256:{digest}",
        }
        for name, digest, description, version_id in _rows(feed.team, "name", "archive_digest")
    ]
    return _tagged(request, {"$schema": SCHEMA, "skills": skills})


@for_agents
@require_safe
def marketplace(request: HttpRequest) -> HttpResponseBase:
    feed, origin = admit(request, allowance.LISTING), site_origin(request)
    if cause := why_no_marketplace(origin):
        return refusal(HTTPStatus.NOT_FOUND, cause)
    # Claude Code keeps this file and installs from it days later.
    granter, address = grants.Granter(feed, "plugin", grants.NEVER), origin + reverse("feeds:plugin")
    plugins = [
        {
            "name": name,
            "description": description,
            "source": {"source": "archive", "url": f"{address}?grant={granter.grant(version_id)}", "sha256": digest},
        }
        for name, digest, description, version_id in _rows(feed.team, "plugin_name", "plugin_digest")
    ]
    about = {"name": feed.label, "owner": {"name": feed.team.name}, "description": f"The skills of {feed.team.name}."}
    return _tagged(request, about | {"plugins": plugins})


def _rows(team: Team, *columns: str) -> list[tuple[Any, ...]]:
    """One query both lists and finds what is not packed, so a skill approved this instant cannot seem deleted."""
    fields = [f"package__{column}" for column in ("problem", *columns, "description")]
    while True:
        rows = list(approved_versions(team).order_by().values_list(*fields, "pk"))
        if all(row[0] is not None for row in rows):
            return sorted(row[1:] for row in rows if not row[0])
        catch_up(team)


def _tagged(request: HttpRequest, document: dict[str, Any]) -> HttpResponseBase:
    response = HttpResponse(orjson.dumps(document), "application/json", headers={"Cache-Control": ASK_AGAIN})
    set_response_etag(response)
    return get_conditional_response(request, response["ETag"], response=response) or response
