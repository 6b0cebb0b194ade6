"""`skillhub route`: the chat's router, over skills that are only files."""

from typing import Any

from skillhub.engine.index import Card, Index
from skillhub.engine.router import MAX_RANKED, MAX_RUNNERS_UP, split_commands
from skillhub.library.routing import card_of_file, route_among
from skillhub.skillformat import Failure, Found, slugify
from skillhub.transfer import disk
from skillhub.transfer.terminal import located


class FolderRouter:
    def __init__(self, folder: str) -> None:
        self.cards: list[Card] = []
        self.problems: list[str] = []
        self._commands: dict[str, int] = {}
        invocable = []
        for path, what, *_ in disk.findings_at(folder):
            if isinstance(what, Failure):
                self.problems.append(located(path, "error", what.problem))
            elif isinstance(what, Found):
                self.cards.append(card := card_of_file(what.skill, len(self.cards)))
                invocable += [card] if what.skill.model_invocable else []
                if what.skill.user_invocable:
                    self._commands.setdefault(what.slug, card.id)
        self._index = Index(invocable)

    def answer(self, query: str) -> dict[str, Any]:
        commands, rest = split_commands(query)
        named = list(dict.fromkeys(self._commands[slug] for slug in map(slugify, commands) if slug in self._commands))
        routing = route_among(self._index, rest)
        active = named or list(routing.active)
        triggered = [pk for pk in active if pk not in routing.scores]
        lists = {
            "skills": list(dict.fromkeys([*named, *triggered, *routing.scores]))[:MAX_RANKED],
            "active": active,
            "offered": [pk for pk in [*routing.active, *routing.runners_up] if pk not in active][:MAX_RUNNERS_UP],
        }
        return {"query": query, **{key: [self.cards[pk].name for pk in ids] for key, ids in lists.items()}}
