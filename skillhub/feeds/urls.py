"""A secret in an address never comes this far: `server.feed_door` moves it into the Authorization header."""

from django.urls import path

from skillhub.feeds.views import downloads, listings, pages, protocol, replies

app_name = "feeds"
urlpatterns = [
    path("teams/<int:team_id>/feeds", pages.feeds, name="list"),
    path("teams/<int:team_id>/feeds/<int:feed_id>/revoke", pages.revoke, name="revoke"),
    path("feed/.well-known/agent-skills/index.json", listings.index),
    path("feed/.well-known/skills/index.json", listings.index),
    path("feed/marketplace.json", listings.marketplace),
    path("feed/mcp", protocol.mcp),
    path("feed/", replies.no_page),
    path("feed-files/skill.zip", downloads.archive, {"layout": "skill"}, name="skill"),
    path("feed-files/plugin.zip", downloads.archive, {"layout": "plugin"}, name="plugin"),
]
