"""Sent inside the transaction, with `team` and `user`."""

from django.dispatch import Signal

joined = Signal()  # When they are added, and again when they accept. `accepted` tells which.
deleting = Signal()  # Outside any transaction, with `team` alone: a chance to delete the bulk of it, bit by bit.
left = Signal()  # Their membership is already gone.
