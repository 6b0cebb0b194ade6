from django.db.models.signals import post_delete
from django.dispatch import receiver

from skillhub.chat.changes import changing
from skillhub.chat.models import Chat
from skillhub.library.models import Enabled


@receiver(post_delete, sender=Enabled)
def unpin_everywhere(instance: Enabled, **_: object) -> None:
    """Switching a skill off must mean off, also in the chats where it was pinned."""
    for found in Chat.objects.filter(owner=instance.user_id).exclude(pinned=[]).only("pinned").order_by("pk"):
        if instance.skill_id in found.pinned:
            with changing(found.pk) as chat:
                chat.pinned = [pk for pk in chat.pinned if pk != instance.skill_id]
