"""What a run is going to try."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from skillhub.engine.index import Card
from skillhub.evals import triggering
from skillhub.evals.attempts import Stage, times_to_run
from skillhub.evals.models import Change, Item, Run
from skillhub.library.files import StoredFiles
from skillhub.library.models import Skill
from skillhub.skillformat import parse
from skillhub.skillformat.cases.reading import Entry, Suite, read_suite
from skillhub.skillformat.cases.shapes import Case

MAX_CONVERSATIONS, MAX_ITEMS = 1000, 2500


def require_room(cases: Iterable[Case], sides: int, run: Run) -> None:
    cases = list(cases)
    conversations = 0 if run.triggers_only else sum(case.needs_model for case in cases) * sides * run.repeats
    if conversations > MAX_CONVERSATIONS or len(cases) > MAX_ITEMS:
        raise ValidationError(
            _("That is %(cases)d cases and %(count)d conversations. A run can have %(most_cases)d and %(most)d.")
            % {"cases": len(cases), "count": conversations, "most_cases": MAX_ITEMS, "most": MAX_CONVERSATIONS}
        )


def times_for(case: Case, stage: Stage, run: Run) -> int:
    return times_to_run(case, has_skill=bool(stage.skill), triggers_only=run.triggers_only, repeats=run.repeats)


def plan(
    run: Run, stages: list[Stage], team: Mapping[int, Card], beat: Callable[[], None]
) -> tuple[list[Item], dict[str, Any]]:
    """The items, and the columns of the run that go with them."""
    new, *older = (read_suite(stage.skill.file, stage.skill.files) for stage in stages if stage.skill)
    entries = list(_compared(older[0], new)) if older and run.proposed_id else [(each, "") for each in new.entries]
    entries = [(entry, change) for entry, change in entries if times_for(entry.case, stages[0], run)]
    entries.sort(key=lambda pair: pair[0].case.needs_model)  # The quick ones first.
    require_room((entry.case for entry, _change in entries), len(stages), run)
    items = [
        Item(
            run=run,
            number=number,
            title=entry.case.title,
            path=entry.path,
            change=change,
            should_trigger=entry.case.should_trigger,
            needs_model=entry.case.needs_model and not run.triggers_only,
            case=entry.case.written(),
        )
        for number, (entry, change) in enumerate(entries, 1)
    ]
    total = sum(times_for(entry.case, stage, run) for entry, _change in entries for stage in stages)
    return items, {"total": total, "broken": list(map(str, new.errors)), **_taken(stages, team, beat)}


def _compared(old: Suite, new: Suite) -> Iterator[tuple[Entry, str]]:
    """A case that was only moved or renumbered is the same case."""
    before = {entry.key: entry for entry in old.entries}
    had, has = ({entry.case.model_dump_json() for entry in suite.entries} for suite in (old, new))
    gone = {key: entry for key, entry in before.items() if entry.case.model_dump_json() not in has}
    for entry in new.entries:
        if entry.case.model_dump_json() in had:
            yield entry, ""
        elif former := gone.pop(entry.key, None):
            yield from ((entry, Change.CHANGED), (former, Change.FORMER))
        else:
            yield entry, Change.ADDED
    yield from ((entry, Change.REMOVED) for entry in gone.values())


def _taken(stages: list[Stage], team: Mapping[int, Card], beat: Callable[[], None]) -> dict[str, Any]:
    new, old, *_rest = *(stage.skill.file for stage in stages if stage.skill), None
    if not (team and new):
        return {}
    rivals, found, tried = stages[0].rivals, list[triggering.Taken](), 0
    near = {card.id: card for card in triggering.neighbours(new, team, rivals, beat)}
    for skill in Skill.objects.filter(pk__in=near).select_related("current"):
        suite = read_suite(parse(skill.version.text, skill.name), StoredFiles(skill.version))
        own = [each.case.prompt for each in suite.entries if each.case.should_trigger and not each.case.history]
        for message in list(dict.fromkeys(own))[: triggering.MESSAGES_EACH]:
            beat()
            found += triggering.taken(message, near[skill.pk], old, new, rivals)
            tried += 1
    found.sort(key=lambda each: not each.is_lost)
    return {"taken": list(map(asdict, found)), "neighbours_tried": tried}
