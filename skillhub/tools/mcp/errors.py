from django.utils.translation import gettext as _


class ServerFailed(Exception):
    """The text is for the user, and holds no secret."""

    def __init__(self, message: str, *, maybe_ran: bool = False) -> None:
        super().__init__(message)
        self.maybe_ran = maybe_ran


class SignInWanted(ServerFailed):
    """The server turned the request away before it had any effect."""

    def __init__(self, challenge: str) -> None:
        super().__init__(_("The server wants a sign-in."))
        self.challenge = challenge


class ClientWanted(ServerFailed):
    """The sign-in service takes only clients that were registered by hand."""
