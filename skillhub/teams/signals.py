"""Sent inside the transaction, with `team` and `user`."""

from django.dispatch import Signal

joined = Signal()  # When they are added, and again when they accept. `accepted` tells which.
left = Signal()  # Their membership is already gone.
