from django.db.models.signals import post_save
from django.dispatch import receiver

from skillhub.accounts.models import User
from skillhub.feeds.models import Feed


@receiver(post_save, sender=User)
def end_feeds_on_deactivation(instance: User, **_: object) -> None:
    """Or they would come back to life with the account."""
    if not instance.is_active:
        Feed.objects.filter(membership__user=instance).delete()
