"""Where a draft and another enabled skill would compete for the same messages."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.engine.index import Card
from skillhub.engine.router import CLEAR
from skillhub.engine.terms import fold, terms
from skillhub.library import access, embedding
from skillhub.library.models import Draft
from skillhub.library.routing import card_of_file, index_for, search_for
from skillhub.skillformat import Problem, SkillFile

MAX_WARNINGS, MAX_EXAMPLES = 3, 10
ALIKE_IN_MEANING, ALIKE_IN_WORDS = 0.65, 0.5  # The second is a share of the two descriptions' words.


def as_card(file: SkillFile, draft: Draft, user: User) -> tuple[Card, set[int]]:
    """With the skills that saving it would replace: its last version, and any other of its name."""
    same_name = access.visible_skills(user).filter(slug=file.slug).values_list("pk", flat=True)
    return card_of_file(file), {*same_name, draft.skill_id or 0}


def collisions(file: SkillFile, draft: Draft, user: User) -> list[Problem]:
    if not file.model_invocable or not len(index_for(user)):
        return []
    card, replaced = as_card(file, draft, user)
    by_rival: dict[int, Problem] = {}
    for rival, problem in islice(_found(file, card, replaced, user), 20):
        by_rival.setdefault(rival, problem)
    return list(by_rival.values())[:MAX_WARNINGS]


def _found(file: SkillFile, card: Card, replaced: set[int], user: User) -> Iterator[tuple[int, Problem]]:
    others = index_for(user).changed(replaced, ())
    for trigger in file.triggers[:50]:
        for pk, theirs in others.triggered(trigger).items():
            if theirs == fold(trigger):
                message = _("The trigger “%(trigger)s” also activates %(skill)s. Give each its own.")
                yield pk, Problem(None, message % {"trigger": trigger, "skill": others[pk].name})
    mine, embedder = terms(file.description), embedding.model().embedder()
    for match in search_for(user, file.description[:1000], 3, without=replaced):
        its = terms(match.card.description)
        in_meaning = embedder and embedder.similarity(file.description, match.card.description) >= ALIKE_IN_MEANING
        if in_meaning or len(mine & its) >= max(2, ALIKE_IN_WORDS * len(mine | its)):
            message = _(
                "Its description is much like that of %(skill)s, so a message may pick either. Say how it differs."
            )
            yield match.card.id, Problem(file.description_line, message % {"skill": match.card.name})
    for example in file.examples[:MAX_EXAMPLES]:
        # With the example left in, the draft would win by repeating it, which says nothing of messages like it.
        rest = replace(card, cues=[cue for cue in card.cues if cue != example])
        for best in search_for(user, example[:1000], 1, without=replaced, with_cards=[rest]):
            if best.card.id and (best.example or best.score >= CLEAR):
                message = _("Messages like its example “%(example)s” may go to %(skill)s. More examples would help.")
                yield best.card.id, Problem(None, message % {"example": example[:80], "skill": best.card.name})
