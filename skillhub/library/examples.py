"""Teaching the router that a message means a skill."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub import skillformat
from skillhub.accounts.models import User
from skillhub.core.text import storable_line
from skillhub.core.undo import UNDO_PERIOD
from skillhub.engine.router import split_commands
from skillhub.library import access, actions
from skillhub.library.models import Example, Skill
from skillhub.library.refusals import file_fault_refused
from skillhub.library.routing import restamp

MAX_LENGTH, MAX_PERSONAL = 500, 500


def tidied(text: str) -> str:
    return storable_line(split_commands(text)[1])


def checked(text: str) -> str:
    text = tidied(text)
    if not 0 < len(text) <= MAX_LENGTH:
        raise ValidationError(_("An example has from 1 to %(limit)s characters.") % {"limit": MAX_LENGTH})
    return text


@transaction.atomic
def teach(skill: Skill, text: str, *, actor: User) -> None:
    """Their own skill gets a new version. For any other, the example is theirs alone."""
    text = checked(text)
    if skill.owner_id == actor.pk:
        skill = Skill.objects.select_for_update(no_key=True).get(pk=skill.pk)
        with file_fault_refused():
            taught = skillformat.add_examples(skill.version.text, [text], skill.name)
        actions.change_skill(skill, taught, actor=actor, note=_("Added an example from a chat"))
        return
    if access.own_examples(actor).count() >= MAX_PERSONAL:
        message = _("You can keep %(limit)s examples. Remove some under Skills, then Routing.")
        raise ValidationError(message % {"limit": MAX_PERSONAL})
    # The newest correction stands: the same message cannot mean the skill that it was once taught to mean.
    Example.objects.filter(user=actor, text=text).exclude(skill=skill).delete()
    Example.objects.update_or_create({"deleted_at": None}, user=actor, skill=skill, text=text)
    restamp([actor.pk])


@transaction.atomic
def set_removed(example: Example, removed: bool) -> None:
    Example.objects.filter(pk=example.pk).update(deleted_at=timezone.now() if removed else None)
    restamp([example.user_id])


def purge_removed_examples() -> None:
    Example.objects.filter(deleted_at__lt=timezone.now() - UNDO_PERIOD).delete()
