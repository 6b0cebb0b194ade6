"""Carries out what was chosen for each item, and records the outcome on it."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db import transaction

from skillhub.accounts.models import User
from skillhub.core.errors import text_of
from skillhub.core.text import storable
from skillhub.library import actions as library
from skillhub.library.access import own_skills
from skillhub.library.models import Skill
from skillhub.tools import actions as tools
from skillhub.tools.access import all_tools
from skillhub.tools.sandbox import actions as sandbox
from skillhub.transfer.holdings import Held, Holdings
from skillhub.transfer.models import COPIES, Choice, Item, Kind, Outcome
from skillhub.transfer.planning import NOTE, Planned

# SQLite has one writer, and chats wait for it.
TRANSACTION_SECONDS = 0.05


class Applier:
    def __init__(self, user: User, *, enable: bool = False) -> None:
        self._user, self._enable = user, enable
        self._holdings, self._tools = Holdings(user), all_tools(user)

    def apply_some(self, pending: Iterator[Planned]) -> list[Item]:
        """As many as fit in one short transaction."""
        finished = []
        with transaction.atomic():
            end = time.monotonic() + TRANSACTION_SECONDS
            for item, files in pending:
                try:
                    item.outcome = self._apply(item, files)
                except ValidationError as error:
                    item.outcome, item.problem = Outcome.FAILED, storable(text_of(error))
                finished.append(item)
                if time.monotonic() > end:
                    break
        return finished

    def _apply(self, item: Item, files: Mapping[str, bytes]) -> Outcome:
        if item.kind == Kind.FAILURE:
            return Outcome.FAILED
        if item.choice == Choice.SKIP:
            if item.clash not in COPIES:
                return Outcome.SKIPPED
            self._switch_on(item.skill_id)
            return Outcome.UNCHANGED
        if item.kind == Kind.TOOL:
            if "command" in (definition := json.loads(item.definition)):
                sandbox.create_tool(sandbox.Definition(**definition), actor=self._user)
            else:
                tools.create_tool(tools.Definition(**definition), actor=self._user)
            self._tools = all_tools(self._user)
            return Outcome.ADDED
        with suppress(ValidationError):
            return self._skill(item, files)
        self._holdings = Holdings(self._user)  # Another tab or import may have taken the slug.
        return self._skill(item, files)

    def _skill(self, item: Item, files: Mapping[str, bytes]) -> Outcome:
        holdings = self._holdings
        if item.choice == Choice.REPLACE:
            meant = {"pk": item.skill_id} if item.skill_id else {"slug": item.slug}
            if target := own_skills(self._user).filter(**meant).first():
                return self._replace(target, item, files)
            return self._add(item.slug, item, files)
        # The same preview may have been confirmed in another tab.
        if item.clash not in COPIES and (held := holdings.identical(item)):
            item.skill_id, item.free_slug = held.pk, held.slug
            self._switch_on(held.pk)
            return Outcome.UNCHANGED
        slug = next(filter(holdings.is_free, (item.slug, item.free_slug)), "") or holdings.free_slug(item.slug)
        return self._add(slug, item, files)

    def _add(self, slug: str, item: Item, files: Mapping[str, bytes]) -> Outcome:
        skill = library.create_skill(
            item.text,
            actor=self._user,
            files=files,
            enabled=self._enable,
            fallback_name=item.name,
            slug=slug,
            source=item.source,
            note=NOTE,
            known_tools=self._tools,
        )
        self._record(skill, item)
        return Outcome.ADDED

    def _replace(self, target: Skill, item: Item, files: Mapping[str, bytes]) -> Outcome:
        bundled = None if item.text_only else files
        skill = library.change_skill(target, item.text, actor=self._user, files=bundled, note=NOTE, source=item.source)
        library.set_enabled(skill, self._enable, actor=self._user)
        self._record(skill, item)
        return Outcome.UPDATED

    def _record(self, skill: Skill, item: Item) -> None:
        item.skill_id, item.free_slug = skill.pk, skill.slug
        self._holdings.record(Held(skill.pk, skill.slug, skill.name, item.source), item.text, skill.version.manifest)

    def _switch_on(self, skill_id: int | None) -> None:
        if self._enable and skill_id and (skill := own_skills(self._user).filter(pk=skill_id).first()):
            library.set_enabled(skill, True, actor=self._user)
