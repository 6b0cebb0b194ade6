from skillhub.feeds.actions import create_feed
from skillhub.teams.access import teams_of


def ids(user):
    feed, _ = create_feed(teams_of(user).earliest("pk"), "Laptop", actor=user)
    return {"feed_id": feed.pk}
