from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from skillhub.accounts.access import UserRequest
from skillhub.core.forms import errors_shown_in
from skillhub.core.navigation import site_origin
from skillhub.feeds import access, actions, names
from skillhub.feeds.commands import commands_for, why_no_marketplace
from skillhub.feeds.forms import FeedForm
from skillhub.teams.access import role_in, teams_of

PAGE_SIZE, TROUBLES_SHOWN = 25, 20


@require_http_methods(["GET", "POST"])
def feeds(request: UserRequest, team_id: int) -> HttpResponse:
    team = get_object_or_404(teams_of(request.user), pk=team_id)
    form, made, secret = FeedForm(request.POST if request.method == "POST" else None), None, "SECRET"
    if form.is_valid():
        with errors_shown_in(form):
            made, secret = actions.create_feed(team, form.cleaned_data["name"], actor=request.user)
            form = FeedForm()
    origin = site_origin(request)
    context = {
        "team": team,
        "role": role_in(team, request.user),
        "tab": "feeds",
        "form": form,
        "made": made,
        "commands": commands_for(origin, names.library_label(team.name, team.pk), secret),
        "why_no_marketplace": why_no_marketplace(origin),
        "page": Paginator(access.visible_feeds(team, request.user), PAGE_SIZE).get_page(request.GET.get("page")),
        "troubles": Paginator(access.troubled_packages(team), TROUBLES_SHOWN).get_page(1),
    }
    return render(request, f"feeds/list.html{'#feeds' if request.htmx else ''}", context)


@require_POST
def revoke(request: UserRequest, team_id: int, feed_id: int) -> HttpResponse:
    team = get_object_or_404(teams_of(request.user), pk=team_id)
    feed = get_object_or_404(access.visible_feeds(team, request.user), pk=feed_id)
    actions.revoke_feed(feed, actor=request.user)
    messages.success(
        request, _('Revoked "%(name)s". Skills that were installed with it stay where they are.') % {"name": feed.name}
    )
    return redirect("feeds:list", team.pk)
