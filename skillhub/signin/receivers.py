from django.dispatch import receiver

from skillhub.accounts import signals
from skillhub.accounts.models import User
from skillhub.audit import log


@receiver(signals.happened)
def record(actor: User | None, action: str, what: str, outcome: str, **_: object) -> None:
    log.record(actor, action, what, outcome=outcome)


@receiver(signals.reclaimed)
def unlink_all(user: User, **_: object) -> None:
    user.identities.all().delete()
