"""Every member sees what their team follows. Owners and maintainers change it."""

from django.db.models import Case, Count, Q, QuerySet, When

from skillhub.accounts.models import User
from skillhub.library.access import team_ids
from skillhub.mirrors.models import Item, Mirror
from skillhub.sharing.models import Proposal

_FOLLOWED = Item.State.FOLLOWED


def visible_mirrors(user: User, *, removed: bool = False) -> QuerySet[Mirror]:
    return Mirror.objects.filter(team__in=team_ids(user), deleted_at__isnull=not removed)


def with_counts(mirrors: QuerySet[Mirror]) -> QuerySet[Mirror]:
    counts = {
        "skills": Count("items"),
        "waiting": Count("items", filter=Q(items__proposal__state=Proposal.State.OPEN)),
        "troubled": Count("items", filter=Q(items__state__in=set(Item.State) - {_FOLLOWED})),
    }
    return mirrors.select_related("keeper", "team").annotate(**counts).order_by("pk")


def items_of(mirror: Mirror) -> QuerySet[Item]:
    """Those that need attention come first."""
    rank = Case(When(~Q(state=_FOLLOWED), then=0), When(proposal__state=Proposal.State.OPEN, then=1), default=2)
    shown = ("mirror", "path", "slug", "state", "problem", "proposal__state", "skill__current")
    return mirror.items.select_related("proposal", "skill").only(*shown).order_by(rank, "path", "pk")
