from skillhub.sharing import reviewing
from skillhub.sharing.models import Proposal


def waiting():
    return {each.skill.slug: each for each in Proposal.objects.filter(state="open")}


def approve_all(actor):
    for proposal in waiting().values():
        reviewing.approve(proposal, actor=actor)


def states(mirror):
    return {item.slug or item.path: item.state for item in mirror.items.all()}


def told(user):
    """What mirrors and proposals have told the user since this was last asked."""
    rows = user.notifications.filter(path__regex="^/(mirrors|proposals)/").order_by("pk")
    texts = [each.text for each in rows]
    rows.delete()
    return texts
