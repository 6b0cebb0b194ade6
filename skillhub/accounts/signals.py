"""Sent inside the transaction, to the packages above this one."""

from django.dispatch import Signal

from skillhub.accounts.models import User

happened = Signal()  # With the arguments of `audit.log.record`.
reclaimed = Signal()  # With `user`, whose address its owner has taken back. End whatever still lets the other in.
shut_out = Signal()  # With `user`, whose sessions have all ended, but in the browser that `spared` names, if any.
notified = Signal()  # With `notifications`, one for each of some users.


def audit(actor: User | None, action: str, what: str = "", outcome: str = "") -> None:
    happened.send(User, actor=actor, action=action, what=what, outcome=outcome)
