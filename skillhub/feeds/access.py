from django.db.models import F, Q, QuerySet

from skillhub.accounts.access import token_digest
from skillhub.accounts.models import User
from skillhub.feeds.models import Feed, Package
from skillhub.teams.access import maintains
from skillhub.teams.models import Team


def live_feeds() -> QuerySet[Feed]:
    return Feed.objects.filter(membership__user__is_active=True).select_related("membership__team", "membership__user")


def visible_feeds(team: Team, user: User) -> QuerySet[Feed]:
    """Whoever sees a feed may revoke it."""
    return live_feeds().filter(Q() if maintains(team, user) else Q(membership__user=user), membership__team=team)


def feed_of(secret: str) -> Feed | None:
    return live_feeds().filter(digest=token_digest(secret)).first()


def current_packages(team: Team) -> QuerySet[Package]:
    """Those of `approved_versions`, as a join: its subquery would read the whole library for each download."""
    return Package.objects.filter(team=team, version=F("skill__current"), skill__withdrawn=False)


def served_packages(team: Team) -> QuerySet[Package]:
    return current_packages(team).filter(problem="")


def troubled_packages(team: Team) -> QuerySet[Package]:
    """Those that some feed leaves out, or serves without their restrictions."""
    troubled = current_packages(team).exclude(problem="", fits_mcp=True, restrictions="").select_related("skill")
    return troubled.only("problem", "fits_mcp", "skill__name").order_by("-problem", "fits_mcp", "name")
