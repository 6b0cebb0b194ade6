from django.db.models import QuerySet
from django.db.models.signals import post_delete
from django.dispatch import receiver

from skillhub.accounts.models import User
from skillhub.chat.changes import changing
from skillhub.chat.decisions import look_again_at_all
from skillhub.chat.models import Chat, Wait
from skillhub.connectors.needs import connected, withdrawn
from skillhub.library.models import Enabled


@receiver(connected)
def carry_on(user: User, **_: object) -> None:
    look_again_at_all(user, Wait.CONNECTION)


@receiver(withdrawn)
def ask_again(user: User, **_: object) -> None:
    """So that no card goes on offering to read from the device."""
    look_again_at_all(user, Wait.BROWSER)


@receiver(post_delete, sender=Enabled)
def unpin_everywhere(instance: Enabled, origin: object, **_: object) -> None:
    """Switching a skill off must mean off, also in the chats where it was pinned."""
    # One deletion can take thousands of a user's switches along, and their chats are read once for them all.
    pins = vars(origin).setdefault("_pins", {}) if isinstance(origin, QuerySet) else {}
    if instance.user_id not in pins:
        chats = Chat.objects.filter(owner=instance.user_id).exclude(pinned=[])
        pins[instance.user_id] = list(chats.order_by("pk").values_list("pk", "pinned"))
    for chat_id, pinned in pins[instance.user_id]:
        if instance.skill_id in pinned:
            with changing(chat_id) as chat:
                chat.pinned = [pk for pk in chat.pinned if pk != instance.skill_id]
