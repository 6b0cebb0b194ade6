from skillhub.feeds.actions import create_feed
from skillhub.teams.access import teams_of

# These take a feed secret or a signed address, and never a session or a token.
PUBLIC = [
    "/feed/",
    "/feed/.well-known/agent-skills/index.json",
    "/feed/.well-known/skills/index.json",
    "/feed/marketplace.json",
    "/feed/mcp",
    "/feed-files/skill.zip",
    "/feed-files/plugin.zip",
]


def ids(user):
    feed, _ = create_feed(teams_of(user).earliest("pk"), "Laptop", actor=user)
    return {"feed_id": feed.pk}
