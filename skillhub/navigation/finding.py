"""What the command palette offers for the words typed so far."""

from typing import NamedTuple

from django.db.models import Q
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.chat.access import listed_chats
from skillhub.chat.models import Chat
from skillhub.core.text import storable
from skillhub.engine.terms import fold
from skillhub.library import access as library
from skillhub.library.models import Skill
from skillhub.library.search import first_of, matching
from skillhub.library.subscriptions import as_used
from skillhub.navigation.places import Place, every_place

MAX_TYPED, MAX_WORDS, OF_A_KIND = 200, 10, 6


class Command(NamedTuple):
    """Something that the page does by itself."""

    title: str
    name: str
    icon: str


class Found(NamedTuple):
    typed: str
    places: list[Place]
    commands: list[Command]
    chats: list[Chat]
    skills: list[Skill]


def find(user: User, typed: str) -> Found:
    """With nothing typed: the latest chats, and every page and command."""
    typed = storable(typed[:MAX_TYPED]).strip()
    words = typed.split()[:MAX_WORDS]
    places = [each for each in every_place(user) if _has_all(f"{each.title} {each.english} {each.hint}", words)]
    places.sort(key=lambda each: not fold(each.title).startswith(fold(typed)))
    commands = [each for each in _commands() if _has_all(f"{each.title} {each.name}", words)]
    chats = listed_chats(user).filter(*(Q(title__icontains=word) for word in words)).only("title", "used_at")
    return Found(typed, places, commands, list(chats[:OF_A_KIND]), _skills(user, typed) if typed else [])


def _has_all(text: str, words: list[str]) -> bool:
    return all(fold(word) in fold(text) for word in words)


def _commands() -> list[Command]:
    return [
        Command(_("Keyboard shortcuts"), "keys", "keyboard"),
        Command(_("Light theme"), "light", "theme"),
        Command(_("Dark theme"), "dark", "theme"),
        Command(_("Theme of this device"), "system", "theme"),
        Command(_("Sign out"), "log-out", "leave"),
    ]


def _skills(user: User, typed: str) -> list[Skill]:
    return as_used(first_of(matching(library.visible_skills(user), typed, bodies=False), OF_A_KIND, user), user)
