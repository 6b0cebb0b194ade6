"""Tells a team what a check found, in one notification however much that is."""

from collections import Counter

from django.db.models import QuerySet

from skillhub.accounts.notifications import notify
from skillhub.audit import log as audit
from skillhub.mirrors.models import Item, Mirror
from skillhub.sharing.access import Editor
from skillhub.sharing.models import Proposal
from skillhub.teams.models import MAINTAINING, Membership

_WORDS = {
    Proposal.State.OPEN: "to review",
    Proposal.State.APPROVED: "published",
    Item.State.BROKEN: "could not be read",
    Item.State.TAKEN: "left out because the name is taken",
    Item.State.GONE: "gone from the source",
}


def maintainers() -> QuerySet[Membership]:
    return Membership.objects.filter(role__in=MAINTAINING, user__is_active=True)


def tell(mirror: Mirror, text: str, others: QuerySet[Membership] | None = None) -> None:
    people = maintainers() if others is None else maintainers() | others
    notify(people.filter(team=mirror.team_id, accepted=True).values_list("user", flat=True), text, mirror.path)


def report(mirror: Mirror, problem: str) -> None:
    """Call it in the transaction that ends the check. A source that keeps failing is reported the first time."""
    news = mirror.items.filter(is_news=True)
    states = news.values_list("state", "proposal__state")
    counts = Counter(proposal if state == Item.State.FOLLOWED else state for state, proposal in states)
    found = ", ".join(f"{counts[state]:,} {words}" for state, words in _WORDS.items() if counts[state])
    failure = problem if not mirror.problem else ""
    if found or failure:
        audit.record(None, "feed.checked", mirror.label, team_id=mirror.team_id, outcome="failed" if problem else "")
        harmless = news.filter(proposal__state=Proposal.State.OPEN, proposal__gains=[]).values("skill")
        editors = Membership.objects.filter(user__in=Editor.objects.filter(listing__in=harmless).values("user"))
        summary = f"Skills from {mirror.label}: {found}." if found else f"{mirror.label} could not be checked."
        tell(mirror, f"{summary} {failure}".strip(), editors)
    news.update(is_news=False)
