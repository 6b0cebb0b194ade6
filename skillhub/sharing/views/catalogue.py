"""The libraries of all the user's teams, as one list."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext, gettext_lazy

from skillhub.accounts.access import UserRequest
from skillhub.core.text import storable, whole_number
from skillhub.library.access import commands, own_skills_and_agents
from skillhub.library.models import Subscription
from skillhub.sharing.browsing import Filters, Found, browse

PAGE_SIZE = 20
KINDS = {
    "content": gettext_lazy("Text only"),
    "network": gettext_lazy("Public web"),
    "device": gettext_lazy("Private data"),
    "agent": gettext_lazy("Agent"),
}
_FACETS = {
    "team": (gettext_lazy("Team"), gettext_lazy("Any team")),
    "tag": (gettext_lazy("Tag"), gettext_lazy("Any tag")),
    "owner": (gettext_lazy("Owner"), gettext_lazy("Any owner")),
    "type": (gettext_lazy("Type"), gettext_lazy("Any type")),
}
SORTS = {"use": gettext_lazy("Most used"), "name": gettext_lazy("Name"), "newest": gettext_lazy("Newest")}


class Facet(NamedTuple):
    name: str
    label: object
    anything: object
    chosen: Any
    options: list[tuple[Any, object, int]]  # Each value, its label, and how many skills it would find.


def library(request: UserRequest) -> HttpResponse:
    user, filters = request.user, _filters(request)
    memberships = {each.team_id: each for each in user.memberships.select_related("team")}
    if filters.team and filters.team not in memberships:
        raise Http404
    number = whole_number(request.GET.get("page")) or 1
    found = browse(user, filters, (number - 1) * PAGE_SIZE, PAGE_SIZE)
    page = Paginator(range(found.count), PAGE_SIZE).get_page(number)
    if found.count and not found.skills:
        query = request.GET.copy()
        query["page"] = str(page.number)
        return redirect(f"{request.path}?{query.urlencode()}")
    held = Subscription.objects.filter(user=user, skill__in=found.skills)
    behind = {pk: (version, follows) for pk, version, follows in held.values_list("skill", "version", "follows")}
    replaced = set(
        own_skills_and_agents(user).filter(slug__in=[each.slug for each in found.skills]).values_list("slug", flat=True)
    )
    command = commands(user, {each.pk: each.slug for each in found.skills})
    # A link to one team's library opens it among that team's pages.
    within = memberships[filters.team] if filters.team and "all" not in request.GET else None
    context = {
        "frame": "teams/base.html" if within else "shell.html",
        "team": within and within.team,
        "role": within and within.role,
        "tab": "library",
        "team_count": len(memberships),
        "filters": filters,
        "is_filtered": filters != Filters(team=within.team_id if within else None, sort=filters.sort),
        "facets": _facets(filters, found, {pk: each.team.name for pk, each in memberships.items() if not within}),
        "sorts": SORTS,
        "page": page,
        "rows": [
            (each, *behind.get(each.pk, (each.current_id, True)), each.slug in replaced, command[each.pk])
            for each in found.skills
        ],
    }
    return render(request, "sharing/results.html" if request.htmx else "sharing/library.html", context)


def _filters(request: UserRequest) -> Filters:
    words, tag, kind, sort = (storable(request.GET.get(name, ""))[:200] for name in ("q", "tag", "type", "sort"))
    return Filters(
        words=words,
        team=whole_number(request.GET.get("team")),
        tag=tag,
        author=whole_number(request.GET.get("owner")),
        kind=kind if kind in KINDS else "",
        withdrawn=bool(request.GET.get("withdrawn")),
        sort=sort if sort in SORTS else "",
    )


def _facets(filters: Filters, found: Found, teams: dict[int, str]) -> list[Facet]:
    owner = str(found.skills[0].listing.author) if found.skills else gettext("The chosen owner")
    facets = [
        _facet("team", filters.team, teams.get(filters.team or 0), ((t.pk, t.name, n) for t, n in found.teams)),
        _facet("tag", filters.tag, filters.tag, ((tag, tag, n) for tag, n in found.tags)),
        _facet("owner", filters.author, owner, ((each.pk, str(each), n) for each, n in found.authors)),
        _facet("type", filters.kind, KINDS.get(filters.kind), ((kind, KINDS[kind], n) for kind, n in found.kinds)),
    ]
    return facets if len(teams) > 1 else facets[1:]


def _facet(name: str, chosen: Any, its_label: object, counted: Iterable[tuple[Any, object, int]]) -> Facet:
    """What is chosen stays on offer, even if it finds nothing or is too rare to be listed."""
    options = list(counted)
    if chosen and chosen not in (value for value, *_ in options):
        options.append((chosen, its_label or "", 0))
    return Facet(name, *_FACETS[name], chosen, options)
