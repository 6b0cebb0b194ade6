"""A proposal's story: its revisions, the decisions on them, and the comments."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Q

from skillhub.accounts.models import User
from skillhub.sharing.models import Proposal


class Entry(NamedTuple):
    at: datetime
    kind: str  # "proposed", "comment", or the state that a decision led to.
    person: User | None
    text: str = ""
    revision: Proposal | None = None


def revisions_of(proposal: Proposal) -> list[Proposal]:
    """Oldest first, and itself among them. A revision under a new name has the same source."""
    related = Q(skill=proposal.skill_id) | Q(source=proposal.source_id or 0)
    earlier = dict(Proposal.objects.filter(related).values_list("pk", "revises"))
    later = {old: new for new, old in earlier.items() if old}
    chain = {proposal.pk}
    for links in (earlier, later):
        pk = links.get(proposal.pk)
        while pk:
            chain.add(pk)
            pk = links.get(pk)
    return list(Proposal.objects.filter(pk__in=chain).select_related("proposer", "reviewer").order_by("pk"))


def entries(revisions: list[Proposal]) -> list[Entry]:
    comments = revisions[-1].comments.select_related("author")
    found = [Entry(each.created_at, "comment", each.author, each.text) for each in comments]
    for each in revisions:
        found.append(Entry(each.created_at, "proposed", each.proposer, each.note, each))
        if each.decided_at:
            # Only a request for changes leaves a proposal that a revision can replace.
            state = Proposal.State.CHANGES_REQUESTED if each.state == Proposal.State.SUPERSEDED else each.state
            found.append(Entry(each.decided_at, state, each.reviewer, revision=each))
    return sorted(found, key=lambda entry: entry.at)
