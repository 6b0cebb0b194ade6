"""Finds skills by name, description and body, in any script.

The words are cut here, so both databases agree; each only keeps the index (FTS5, or a tsvector).
"""

from collections.abc import Collection
from functools import reduce
from operator import or_
from typing import NamedTuple

import orjson
from django.db import connection
from django.db.models import Case, Count, F, Q, QuerySet, Value, When, Window
from django.db.models.expressions import RawSQL
from django.db.models.lookups import GreaterThanOrEqual

from skillhub.accounts.models import User
from skillhub.core.database import compact_index
from skillhub.core.prepared import all_ids, prepared
from skillhub.core.text import storable
from skillhub.engine.terms import fold, pairs, split
from skillhub.library.access import own_skills, visible_skills, with_enabled
from skillhub.library.models import Skill

MAX_WORD_LENGTH = 40
SHORTEST_PREFIX = 3  # Shorter ones begin too many words to be quick, or useful.
IN_HEADING = "§"  # Marks a second entry for each word of the name and description. No word holds it.
_SQL = {
    "sqlite": {
        "save": "INSERT OR REPLACE INTO library_words (rowid, words) VALUES (%s, %s)",
        "forget": "DELETE FROM library_words WHERE rowid IN ({})",
        "find": "SELECT rowid FROM library_words WHERE library_words MATCH %s",
        "gather": "SELECT json_group_array(rowid) FROM ({})",
        "word": '"{}"',
        "prefix": '"{}"*',
        "and": " AND ",
        "or": " OR ",
    },
    "postgresql": {
        "save": "INSERT INTO library_words VALUES (%s, array_to_tsvector(string_to_array(%s, ' '))) "
        "ON CONFLICT (skill_id) DO UPDATE SET words = excluded.words",
        "forget": "DELETE FROM library_words WHERE skill_id IN ({})",
        # Shown a common word, the planner would skip the index, and unpack every skill's words instead.
        "find": "SELECT skill_id FROM library_words WHERE words @@ (SELECT %s::tsquery)",
        "gather": "SELECT array_to_json(ARRAY({}))::text",
        "word": "'{}'",
        "prefix": "'{}':*",
        "and": " & ",
        "or": " | ",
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


def forget(skill_ids: Collection[int]) -> None:
    if skill_ids:
        with connection.cursor() as cursor:
            cursor.execute(_SQL[connection.vendor]["forget"].format(", ".join(f"{pk:d}" for pk in skill_ids)))


class Words(NamedTuple):
    """Fits a skill that any of the index's expressions finds, or that is `alike`."""

    expressions: list[str]
    alike: Q = Q()

    @property
    def test(self) -> Q:
        return reduce(or_, map(_found_by, self.expressions), Q(pk__in=[])) | self.alike


class Query(NamedTuple):
    slug: str  # A slug that starts so is the best match.
    in_heading: Words
    anywhere: Words

    def ids(self) -> tuple[set[int], set[int]]:
        """Whoever they belong to, the skills that fit `in_heading`, and those that fit `anywhere`."""
        found = {each: _ids_found_by(each) for each in {*self.in_heading.expressions, *self.anywhere.expressions}}
        alike = all_ids(Skill.objects.filter(self.anywhere.alike).order_by()) if self.anywhere.alike else []
        return (
            set(alike).union(*map(found.__getitem__, self.in_heading.expressions)),
            set(alike).union(*map(found.__getitem__, self.anywhere.expressions)),
        )


def read_query(typed: str) -> Query | None:
    """None if it is blank."""
    if not (typed := fold(storable(typed[:200])).strip()):
        return None
    slug, (words, runs) = "-".join(typed.split()), split(typed)
    if not (words or runs):
        return Query(slug, Words([]), Words([]))
    alike, in_heading = _like_the_sentence(runs), [expression_for(words, runs, IN_HEADING)]
    # A heading's words are among the others too, but only there do short ones match as prefixes.
    has_short = any(len(word) < SHORTEST_PREFIX for word in words)
    return Query(slug, Words(in_heading, alike), Words([expression_for(words, runs), *in_heading * has_short], alike))


def matching(skills: QuerySet[Skill], typed: str, *, bodies: bool = True) -> QuerySet[Skill]:
    """Skills that have every word, those with a match in the name or description first."""
    if not (query := read_query(typed)):
        return skills
    in_heading = [When(query.in_heading.test, then=1)] if bodies else []
    rank = Case(When(slug__startswith=query.slug, then=0), *in_heading, default=2)
    return skills.filter((query.anywhere if bodies else query.in_heading).test).order_by(rank, "slug")


def mentioning(words: Collection[str]) -> Q:
    """Skills with a word that starts as one of these does, also within the name of a tool that they list."""
    either = _SQL[connection.vendor]["or"].join(expression_for({word}, set()) for word in words)
    return _found_by(either)


def to_pick_from(skills: QuerySet[Skill], typed: str) -> QuerySet[Skill]:
    """The matches; or with nothing typed, those that are switched on first."""
    return matching(skills, typed) if typed.strip() else skills.order_by(F("enabled").desc(), "slug")


def first_of(skills: QuerySet[Skill], limit: int, user: User) -> list[Skill]:
    """`skills[:limit]`, for when there can be thousands. Only the ids are sorted, which an index holds."""
    return _rows(all_ids(skills[:limit]), user)


def page_of(user: User, query: str, offset: int, limit: int) -> tuple[list[Skill], int]:
    """One page of the matches, and the count of all. Only the ids are sorted; whole rows are read for that page."""
    skills = visible_skills(user)
    # Unless they search: their own, their teams', then the built-in ones. Each part is in the order of an index.
    others = skills.filter(owner=None)
    unsearched = [own_skills(user), others.exclude(team=None), others.filter(team=None)]
    parts = [matching(skills, query)] if query.strip() else unsearched
    ids, count = list[int](), 0
    for part in parts:
        found, in_part = _slice_and_count(part, max(offset - count, 0), limit - len(ids))
        ids, count = ids + found, count + in_part
    return _rows(ids, user), count


def _slice_and_count(skills: QuerySet[Skill], offset: int, limit: int) -> tuple[list[int], int]:
    page = list(skills.values_list("pk", Window(Count("*")))[offset : offset + limit])
    return [pk for pk, _ in page], page[0][1] if page else skills.count() if offset or not limit else 0


def _rows(ids: list[int], user: User) -> list[Skill]:
    by_id = {skill.pk: skill for skill in _with_ids(user, frozenset(ids))} if ids else {}
    return [by_id[pk] for pk in ids if pk in by_id]


@prepared
def _with_ids(user: User, ids: frozenset[int]) -> QuerySet[Skill]:
    """By id alone: given an owner too, SQLite walks through all of their skills."""
    return with_enabled(Skill.objects.filter(pk__in=ids).order_by(), user)


def _found_by(expression: str) -> Q:
    return Q(pk__in=RawSQL(_SQL[connection.vendor]["find"], [expression]))


def _ids_found_by(expression: str) -> list[int]:
    """As one value, which arrives twice as fast as thousands of rows."""
    sql = _SQL[connection.vendor]
    with connection.cursor() as cursor:
        cursor.execute(sql["gather"].format(sql["find"]), [expression])
        return list(orjson.loads(cursor.fetchone()[0]))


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
    tests = (_found_by(expression_for(set(), {pair}, IN_HEADING)) for pair in wanted)
    found = sum((Case(When(test, then=1), default=0) for test in tests), Value(0))
    return Q(GreaterThanOrEqual(found, max(2, len(wanted) // 3)))


def compact() -> None:
    compact_index("library_words")
