"""A mirror acts in its keeper's name and with their token, so it stops when they no longer maintain the team."""

from contextlib import AbstractContextManager, nullcontext
from functools import partial

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.accounts.locale import speaking_to
from skillhub.audit import log as audit
from skillhub.mirrors import reports
from skillhub.mirrors.models import IDLE, Mirror
from skillhub.teams.models import Membership, Team
from skillhub.teams.signals import left

# Stored in English, and translated for each reader.
_ORPHANED = gettext_noop("Whoever set it up no longer maintains this team. Resume it to take it over.")
_TOKEN_ERASED = gettext_noop(
    "Whoever set it up no longer maintains this team, and their token was erased. Resume it to take it over."
)


def _paused(mirror: Mirror, problem: str) -> str:
    return _("Following %(source)s is paused. %(problem)s") % {"source": mirror.label, "problem": _(problem)}


def speaking_to_keeper(mirror: Mirror) -> AbstractContextManager[None]:
    return speaking_to(mirror.keeper) if mirror.keeper else nullcontext()


def pause_orphans(mirrors: QuerySet[Mirror]) -> None:
    """The sweep calls it too, for an account that was deactivated or deleted."""
    is_kept = Exists(reports.maintainers().filter(team=OuterRef("team"), user=OuterRef("keeper")))
    for mirror in mirrors.filter(~is_kept).exclude(keeper=None, paused=True, token=""):
        problem = _TOKEN_ERASED if mirror.token else _ORPHANED
        with transaction.atomic():
            row = Mirror.objects.filter(pk=mirror.pk, keeper=mirror.keeper_id).exclude(keeper=None, problem=problem)
            if row.update(keeper=None, paused=True, token="", problem=problem, **IDLE) and not mirror.deleted_at:
                audit.record(None, "feed.paused", mirror.label, team_id=mirror.team_id, outcome="no maintainer")
                reports.tell(mirror, partial(_paused, mirror, problem))


@receiver(left)
def _on_leaving(team: Team, **_: object) -> None:
    pause_orphans(team.mirrors.all())


@receiver(post_save, sender=Membership)
def _on_a_new_role(instance: Membership, created: bool, **_: object) -> None:
    if not created:
        pause_orphans(Mirror.objects.filter(team=instance.team_id, keeper=instance.user_id))
