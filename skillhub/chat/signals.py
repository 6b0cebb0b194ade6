from django.db.models.signals import post_delete
from django.dispatch import receiver

from skillhub.accounts.models import User
from skillhub.chat.changes import changing
from skillhub.chat.decisions import go_on_after_connecting
from skillhub.chat.models import Chat
from skillhub.connectors.needs import connected
from skillhub.library.models import Enabled


@receiver(connected)
def carry_on(user: User, **_: object) -> None:
    go_on_after_connecting(user)


@receiver(post_delete, sender=Enabled)
def unpin_everywhere(instance: Enabled, **_: object) -> None:
    """Switching a skill off must mean off, also in the chats where it was pinned."""
    for found in Chat.objects.filter(owner=instance.user_id).exclude(pinned=[]).only("pinned").order_by("pk"):
        if instance.skill_id in found.pinned:
            with changing(found.pk) as chat:
                chat.pinned = [pk for pk in chat.pinned if pk != instance.skill_id]
