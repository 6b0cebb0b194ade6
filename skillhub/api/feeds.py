"""Secrets that serve a team's library to other agents."""

from datetime import datetime
from http import HTTPStatus
from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status

from skillhub.api.replies import Page
from skillhub.api.root import ApiRequest
from skillhub.api.shapes import Exact, Paging
from skillhub.api.teams import own_team
from skillhub.core.navigation import site_origin
from skillhub.feeds import access, actions
from skillhub.feeds.commands import Commands, commands_for

router = Router(tags=["Feeds"])


class NewFeed(Exact):
    name: str = Field(description="Such as where it will be used.")


class MadeFeed(Schema):
    id: int
    name: str
    secret: str = Field(description="Given only this once.")
    use: Commands = Field(description="The marketplace's address and command are null unless Skillhub is on HTTPS.")


class ListedFeed(Schema):
    id: int
    name: str
    ending: str
    maker: str = Field(validation_alias="membership.user.email")
    created_at: datetime
    last_used_at: datetime | None


@router.get("teams/{int:team_id}/feeds", response=Page[ListedFeed])
def list_feeds(request: ApiRequest, team_id: int, query: Query[Paging]) -> Any:
    """Your own, or everyone's if you maintain the team."""
    feeds = access.visible_feeds(own_team(request, team_id), request.auth)
    return query.page(feeds)


@router.post("teams/{int:team_id}/feeds", response=MadeFeed)
def create_feed(request: ApiRequest, team_id: int, body: NewFeed) -> MadeFeed:
    team = own_team(request, team_id)
    feed, secret = actions.create_feed(team, body.name, actor=request.auth)
    return MadeFeed(
        id=feed.pk, name=feed.name, secret=secret, use=commands_for(site_origin(request), feed.label, secret)
    )


@router.delete("teams/{int:team_id}/feeds/{int:feed_id}", response={HTTPStatus.NO_CONTENT: None})
def revoke_feed(request: ApiRequest, team_id: int, feed_id: int) -> Status[None]:
    team = own_team(request, team_id)
    actions.revoke_feed(get_object_or_404(access.visible_feeds(team, request.auth), pk=feed_id), actor=request.auth)
    return Status(HTTPStatus.NO_CONTENT, None)
