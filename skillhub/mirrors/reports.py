"""Tells a team what a check found, in one notification however much that is."""

from collections import Counter

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.accounts.notifications import Words, notify
from skillhub.audit import log as audit
from skillhub.mirrors.models import Item, Mirror
from skillhub.sharing.access import Editor
from skillhub.sharing.models import Proposal
from skillhub.teams.models import MAINTAINING, Membership

_WORDS = {
    Proposal.State.OPEN: gettext_noop("%(count)s to review"),
    Proposal.State.APPROVED: gettext_noop("%(count)s published"),
    Item.State.BROKEN: gettext_noop("%(count)s could not be read"),
    Item.State.TAKEN: gettext_noop("%(count)s left out because the name is taken"),
    Item.State.GONE: gettext_noop("%(count)s gone from the source"),
}


def maintainers() -> QuerySet[Membership]:
    return Membership.objects.filter(role__in=MAINTAINING, user__is_active=True)


def tell(mirror: Mirror, text: Words, others: QuerySet[Membership] | None = None) -> None:
    people = maintainers() if others is None else maintainers() | others
    notify(people.filter(team=mirror.team_id, accepted=True).values_list("user", flat=True), text, mirror.path)


def report(mirror: Mirror, problem: str) -> None:
    """Call it in the transaction that ends the check. A source that keeps failing is reported the first time."""
    news = mirror.items.filter(is_news=True)
    states = news.values_list("state", "proposal__state")
    counts = Counter(proposal if state == Item.State.FOLLOWED else state for state, proposal in states)
    found = {words: counts[state] for state, words in _WORDS.items() if counts[state]}
    failure = problem if not mirror.problem else ""
    if found or failure:
        audit.record(None, "feed.checked", mirror.label, team_id=mirror.team_id, outcome="failed" if problem else "")
        harmless = news.filter(proposal__state=Proposal.State.OPEN, proposal__gains=[]).values("skill")
        editors = Membership.objects.filter(user__in=Editor.objects.filter(listing__in=harmless).values("user"))
        tell(mirror, lambda: f"{_summary(mirror, found)} {_(failure)}".strip(), editors)
    news.update(is_news=False)


def _summary(mirror: Mirror, found: dict[str, int]) -> str:
    if not found:
        return _("%(source)s could not be checked.") % {"source": mirror.label}
    counts = ", ".join(_(words) % {"count": f"{count:,}"} for words, count in found.items())
    return _("Skills from %(source)s: %(counts)s.") % {"source": mirror.label, "counts": counts}
