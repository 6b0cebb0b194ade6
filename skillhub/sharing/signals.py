"""What the library does when people join or leave a team, or the team goes."""

from contextlib import suppress
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.db.models.signals import pre_delete
from django.dispatch import receiver

from skillhub.accounts.models import User
from skillhub.chat.changes import changing
from skillhub.chat.models import Chat, Project
from skillhub.core.database import let_others_write
from skillhub.core.errors import Conflict
from skillhub.core.prepared import all_ids
from skillhub.evals.models import Run
from skillhub.evals.signals import proposal_passed
from skillhub.library import drafts, search
from skillhub.library.models import Draft, Enabled, Example, Skill, Subscription
from skillhub.library.routing import restamp
from skillhub.sharing import access, curation, reviewing
from skillhub.sharing.models import Proposal
from skillhub.teams.models import Team
from skillhub.teams.signals import deleting, joined, left

SKILLS_AT_ONCE = 400


@receiver(joined)
def switch_on_what_is_recommended(team: Team, user: User, accepted: bool, **_: object) -> None:
    if accepted:
        curation.switch_on([user.pk], Skill.objects.filter(team=team, recommended=True, withdrawn=False))


@receiver(left)
def take_back_its_skills(team: Team, user: User, **_: object) -> None:
    """Nothing is kept, or the team could bring it back to life by adding them again."""
    _unpin(team, user)
    for project in Project.objects.filter(owner=user).exclude(pinned=[]):
        gone = set(Skill.objects.filter(team=team, pk__in=project.pinned).values_list("pk", flat=True))
        Project.objects.filter(pk=project.pk).update(pinned=[pk for pk in project.pinned if pk not in gone])
    for draft in Draft.objects.filter(owner=user, skill__team=team):
        drafts.detach(draft)
    held: dict[Any, str] = {Enabled: "skill", Subscription: "skill", Example: "skill", access.Editor: "listing"}
    for model, column in held.items():
        # From the user's few rows. Given a join, SQLite starts from the team's skills.
        is_the_teams = Exists(Skill.objects.filter(pk=OuterRef(column), team=team))
        model.objects.filter(is_the_teams, user=user).delete()
    restamp([user.pk])


def _unpin(team: Team, user: User) -> None:
    """A chat can have a skill pinned that was never switched on."""
    pins = dict(Chat.objects.filter(owner=user).exclude(pinned=[]).order_by("pk").values_list("pk", "pinned"))
    gone = set(Skill.objects.filter(team=team, pk__in=set().union(*pins.values())).values_list("pk", flat=True))
    for chat_id in (chat_id for chat_id, pinned in pins.items() if gone.intersection(pinned)):
        with changing(chat_id) as chat:
            chat.pinned = [pk for pk in chat.pinned if pk not in gone]


@receiver(proposal_passed)
def publish_what_waited_for_its_tests(run: Run, **_: object) -> None:
    if proposal := Proposal.objects.filter(content=run.proposed_id, state=Proposal.State.OPEN).first():
        with suppress(Conflict, PermissionDenied, ValidationError):  # It stays open, for a person to decide.
            reviewing.publish_if_only_tests_held_it(proposal)


@receiver(deleting)
def delete_most_skills(team: Team, **_: object) -> None:
    """The last few go with the team. So does one with a draft, which its writer keeps on leaving."""
    ids = all_ids(Skill.objects.filter(team=team, draft=None).order_by())
    for start in range(SKILLS_AT_ONCE, len(ids), SKILLS_AT_ONCE):
        with transaction.atomic():
            search.forget(some := ids[start : start + SKILLS_AT_ONCE])
            Skill.objects.filter(pk__in=some).only("pk").delete()
        let_others_write()


@receiver(pre_delete, sender=Team)
def forget_its_skills(instance: Team, **_: object) -> None:
    """Its members have left by now."""
    search.forget(all_ids(Skill.objects.filter(team=instance).order_by()))
