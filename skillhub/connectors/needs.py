"""How a tool says that the user has yet to connect something."""

from dataclasses import dataclass

from django.dispatch import Signal

# Sent with `user`, after the commit, when that user has connected anything. Waiting calls then go on.
connected = Signal()
# Likewise, when that user has taken a permission back.
withdrawn = Signal()


@dataclass(frozen=True)
class Need:
    state: str  # For a badge, such as "Not connected".
    why: str
    button: str = ""  # Empty if there is nothing that this user can do.
    path: str = ""  # Takes an htmx POST with `next`, and sends the browser off to connect.
    is_permission: bool = False  # There is no service to connect: the user only has to say yes.


class NeedsConnection(Exception):
    """Raised only while it is certain that the call has had no effect."""

    def __init__(self, need: Need) -> None:
        super().__init__(need.why)
        self.need = need
