from skillhub.people.erasure import finish_stalled
from skillhub.people.retention import purge_old_chats


def purge_personal_data() -> None:
    """Hourly. Several processes may run it at once."""
    purge_old_chats()
    finish_stalled()
