"""The text of long replies, kept for a while so that reading on continues the same text, on any worker."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from skillhub.accounts.models import User
from skillhub.tools.models import KeptPage

KEPT_FOR = timedelta(hours=1)
MAX_KEPT = 30  # For each user.
SHORTEST = 2000  # Far less than a result holds, since a model with a small window is shown less.


def key_of(method: str, url: str, body: str) -> str:
    request = [method, url.strip().partition("#")[0], body]
    return salted_hmac("skillhub.tools.pages", repr(request), algorithm="sha256").hexdigest()


@transaction.atomic
def keep(user: User, text: str, *, asked: str, reached: str) -> None:
    KeptPage.objects.create(owner=user, text=text, asked=asked, reached=reached)
    oldest = list(KeptPage.objects.filter(owner=user).values_list("pk", flat=True)[MAX_KEPT:])
    KeptPage.objects.filter(pk__in=oldest).delete()


def kept(user: User, key: str) -> str | None:
    recent = KeptPage.objects.filter(owner=user, fetched_at__gt=timezone.now() - KEPT_FOR)
    text: str | None = (recent.filter(asked=key) | recent.filter(reached=key)).values_list("text", flat=True).first()
    return text


def purge_old_pages() -> None:
    KeptPage.objects.filter(fetched_at__lt=timezone.now() - KEPT_FOR).delete()
