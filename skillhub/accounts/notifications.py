from collections.abc import Callable, Iterable

from django.db import transaction
from django.utils import translation

from skillhub.accounts.access import sockets_of
from skillhub.accounts.locale import interface_language
from skillhub.accounts.models import Notification, User
from skillhub.accounts.signals import notified
from skillhub.core import hints

# Makes a text in whichever language is active.
Words = Callable[[], str]


def worded(message: str, **facts: object) -> Words:
    """Mark `message` with `gettext_noop`."""
    return lambda: translation.gettext(message) % facts


@transaction.atomic(savepoint=False)
def notify(user_ids: Iterable[int], text: str | Words, path: str) -> None:
    """Call it in the transaction that makes the change. `path` is where the notification leads.

    `Words` are called once for each language that the users read. A `str` must be in theirs already.
    After the commit it shows in the users' open pages, and goes to their devices as a push.
    """
    texts = _worded_for(user_ids, text) if callable(text) else dict.fromkeys(user_ids, text)
    rows = [Notification(user_id=each, text=words[:500], path=path) for each, words in texts.items()]
    for each in Notification.objects.bulk_create(rows):
        hints.send_on_commit(sockets_of(each.user_id), {"type": "notified"})
    notified.send(Notification, notifications=rows)


def _worded_for(user_ids: Iterable[int], words: Words) -> dict[int, str]:
    readers = User.objects.filter(pk__in=set(user_ids)).values_list("pk", "language")
    languages = {user_id: interface_language(language) for user_id, language in readers}
    texts = {language: translation.override(language)(words)() for language in set(languages.values())}
    return {user_id: texts[language] for user_id, language in languages.items()}
