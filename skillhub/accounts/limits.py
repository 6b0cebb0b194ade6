"""How often passwords may be guessed and mail may be asked for."""

import ipaddress
import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from skillhub.accounts.models import Tries, User

T = TypeVar("T")


@dataclass(frozen=True)
class Limit:
    subject: str
    tries: int
    minutes: int

    @property
    def key(self) -> str:
        return salted_hmac("skillhub.limits", self.subject, algorithm="sha256").hexdigest()


def client_of(request: HttpRequest) -> str:
    return network_of(str(request.META.get("REMOTE_ADDR", "")))


def network_of(client: str) -> str:
    """With IPv6, one client holds a whole /64."""
    try:
        address = ipaddress.IPv6Address(client)
    except ValueError:
        return client
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))


def _refuse_if_reached(limits: list[Limit], problem: str) -> None:
    now, allowed = timezone.now(), {limit.key: limit.tries for limit in limits}
    rows = Tries.objects.filter(pk__in=allowed, ends_at__gt=now)
    if ends := [row.ends_at for row in rows if row.count >= allowed[row.key]]:
        minutes = math.ceil((max(ends) - now) / timedelta(minutes=1))
        advice = ngettext("Try again in %(minutes)s minute.", "Try again in %(minutes)s minutes.", minutes)
        raise ValidationError(f"{problem} {advice % {'minutes': minutes}}")


def spend(limits: list[Limit], problem: str) -> None:
    """Counts one try against each limit, or against none if any is reached. `problem` opens the refusal."""
    now = timezone.now()
    Tries.objects.filter(ends_at__lte=now).delete()
    with transaction.atomic():
        for limit in limits:
            Tries.objects.get_or_create(pk=limit.key, defaults={"ends_at": now + timedelta(minutes=limit.minutes)})
            if not Tries.objects.filter(pk=limit.key, count__lt=limit.tries).update(count=F("count") + 1):
                _refuse_if_reached([limit], problem)


def guess(limits: list[Limit], check: Callable[[], T]) -> T:
    """Only wrong guesses count. A right one clears the first limit, which is the narrowest."""
    problem = _("Too many wrong passwords.")
    _refuse_if_reached(limits, problem)
    if verdict := check():
        _refuse_if_reached(limits, problem)  # Guesses that are sent all at once pass the first check together.
        Tries.objects.filter(pk=limits[0].key).delete()
    else:
        spend(limits, problem)
    return verdict


def is_own_password(user: User, typed: str) -> bool:
    """For someone who is signed in. Every form that asks for it shares one count."""
    return guess([Limit(f"change {user.pk}", 10, 15)], lambda: user.check_password(typed))
