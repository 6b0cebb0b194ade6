"""Finds skills by name, description and body, in any script.

The words are cut here, so both databases agree; each only keeps the index (FTS5, or a tsvector).
"""

from collections.abc import Collection
from typing import NamedTuple

from django.db import connection
from django.db.models import Case, F, Q, QuerySet, Value, When
from django.db.models.expressions import RawSQL
from django.db.models.lookups import GreaterThanOrEqual

from skillhub.accounts.models import User
from skillhub.core.database import compact_index
from skillhub.core.prepared import all_ids
from skillhub.core.text import storable
from skillhub.engine.terms import fold, pairs, split
from skillhub.library.access import visible_skills, with_enabled
from skillhub.library.models import Skill

MAX_WORD_LENGTH = 40
SHORTEST_PREFIX = 3  # Shorter ones begin too many words to be quick, or useful.
IN_HEADING = "§"  # Marks a second entry for each word of the name and description. No word holds it.
_SQL = {
    "sqlite": {
        "save": "INSERT OR REPLACE INTO library_words (rowid, words) VALUES (%s, %s)",
        "forget": "DELETE FROM library_words WHERE rowid = %s",
        "find": "SELECT rowid FROM library_words WHERE library_words MATCH %s",
        "word": '"{}"',
        "prefix": '"{}"*',
        "and": " AND ",
    },
    "postgresql": {
        "save": "INSERT INTO library_words VALUES (%s, array_to_tsvector(string_to_array(%s, ' '))) "
        "ON CONFLICT (skill_id) DO UPDATE SET words = excluded.words",
        "forget": "DELETE FROM library_words WHERE skill_id = %s",
        # Shown a common word, the planner would skip the index, and unpack every skill's words instead.
        "find": "SELECT skill_id FROM library_words WHERE words @@ (SELECT %s::tsquery)",
        "word": "'{}'",
        "prefix": "'{}':*",
        "and": " & ",
    },
}


def index_skill(skill: Skill, instructions: str) -> None:
    heading = f"{skill.slug} {skill.name} {skill.description}"
    index(skill.pk, heading, " ".join([*skill.cues, *skill.tool_names, instructions]))


def index(skill_id: int, heading: str, body: str) -> None:
    entries = _entries(f"{heading} {body}") | {IN_HEADING + entry for entry in _entries(heading)}
    with connection.cursor() as cursor:
        cursor.execute(_SQL[connection.vendor]["save"], [skill_id, _within_size(entries)])


def words_of(text: str) -> str:
    """As an index keeps them."""
    return _within_size(_entries(text))


def _entries(text: str) -> set[str]:
    words, runs = split(text)
    # A run's last character stands alone too, so that every character begins some entry.
    return {word[:MAX_WORD_LENGTH] for word in words} | {each for run in runs for each in (*pairs(run), run[-1])}


def _within_size(entries: Collection[str]) -> str:
    """A tsvector holds 1 MB. Only encoded data has so many different words, and the least word-like go first."""
    joined = " ".join(entries).encode()
    if len(joined) > 600_000:
        joined = (
            " ".join(sorted(entries, key=lambda word: (not word.lstrip(IN_HEADING).isalpha(), len(word))))
            .encode()[:600_000]
            .rpartition(b" ")[0]
        )
    return joined.decode()


def forget(skill_id: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute(_SQL[connection.vendor]["forget"], [skill_id])


class Query(NamedTuple):
    """The tests read nothing but `pk`, so they fit any table whose key is a skill's."""

    slug: str  # A slug that starts so is the best match.
    in_heading: Q
    anywhere: Q


def read_query(typed: str) -> Query | None:
    """None if it is blank."""
    if not (typed := fold(storable(typed[:200])).strip()):
        return None
    slug, (words, runs) = "-".join(typed.split()), split(typed)
    if not (words or runs):
        return Query(slug, Q(pk__in=[]), Q(pk__in=[]))
    alike = _like_the_sentence(runs)
    in_heading = _having(words, runs, IN_HEADING) | alike
    # A heading's words are among the others too, but only there do short ones match as prefixes.
    has_short = any(len(word) < SHORTEST_PREFIX for word in words)
    return Query(slug, in_heading, _having(words, runs) | (in_heading if has_short else alike))


def matching(skills: QuerySet[Skill], typed: str, *, bodies: bool = True) -> QuerySet[Skill]:
    """Skills that have every word, those with a match in the name or description first."""
    if not (query := read_query(typed)):
        return skills
    rank = Case(When(slug__startswith=query.slug, then=0), When(query.in_heading, then=1), default=2)
    return skills.filter(query.anywhere if bodies else query.in_heading).order_by(rank, "slug")


def to_pick_from(skills: QuerySet[Skill], typed: str) -> QuerySet[Skill]:
    """The matches; or with nothing typed, those that are switched on first."""
    return matching(skills, typed) if typed.strip() else skills.order_by(F("enabled").desc(), "slug")


def page_of(user: User, query: str, offset: int, limit: int) -> tuple[list[Skill], int]:
    """One page of the matches, and the count of all. Only the ids are sorted; whole rows are read for that page."""
    ids = all_ids(matching(visible_skills(user), query))
    return _rows(ids[offset : offset + limit], user), len(ids)


def _rows(ids: list[int], user: User) -> list[Skill]:
    """By id alone: given an owner too, SQLite walks through all of their skills."""
    by_id = with_enabled(Skill.objects.order_by(), user).in_bulk(ids)
    return [by_id[pk] for pk in ids if pk in by_id]


def _having(words: set[str], runs: set[str], mark: str = "") -> Q:
    return Q(pk__in=RawSQL(_SQL[connection.vendor]["find"], [expression_for(words, runs, mark)]))


def expression_for(words: set[str], runs: set[str], mark: str = "", also: str = "") -> str:
    """In the database's own query language. `also` is one more entry that must be there, exactly."""
    sql = _SQL[connection.vendor]
    wanted = {word[:MAX_WORD_LENGTH]: bool(mark) or len(word) >= SHORTEST_PREFIX for word in words}
    wanted |= {pair: True for run in runs for pair in pairs(run)} | ({also: False} if also else {})
    parts = [sql["prefix" if as_prefix else "word"].format(mark + entry) for entry, as_prefix in wanted.items()]
    return sql["and"].join(parts)


def _like_the_sentence(runs: set[str]) -> Q:
    """A long run without spaces is a sentence, not a word, so a third of its character pairs is enough."""
    wanted = [pair for run in sorted(runs) if len(run) > 4 for pair in pairs(run)][:30]
    if not wanted:
        return Q()
    found = sum((Case(When(_having(set(), {pair}, IN_HEADING), then=1), default=0) for pair in wanted), Value(0))
    return Q(GreaterThanOrEqual(found, max(2, len(wanted) // 3)))


def compact() -> None:
    compact_index("library_words")
