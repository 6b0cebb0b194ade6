"""A run's rows as skills, models and a router."""

from collections.abc import Callable
from dataclasses import replace

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from skillhub.engine.index import Index
from skillhub.evals import triggering
from skillhub.evals.attempts import Stage
from skillhub.evals.models import Run, Side
from skillhub.evals.speaker import Speaker
from skillhub.library import access, binding, embedding, routing
from skillhub.library.binding import LoadedSkill
from skillhub.library.files import HeldFiles, StoredFiles
from skillhub.library.models import IS_AGENT, Draft, Skill
from skillhub.skillformat import parse_bundle
from skillhub.teams import blocks
from skillhub.tools.access import all_tools
from skillhub.tools.built_in import BUILT_IN


def skill_of(run: Run, side: Side) -> LoadedSkill | None:
    if side.kind == Side.Kind.WITHOUT:
        return None
    version, skill = side.version, run.skill
    files = StoredFiles(version) if version else _files_of_draft(run, side)
    file = parse_bundle((version or side).text, files, run.name)
    if version and skill and skill.team_id:
        tools = binding.of_team_version(file.granted_tools, version)
    elif run.owner and not (skill and skill.built_in):
        tools = binding.as_if_saved(file.granted_tools, all_tools(run.owner), skill, run.owner)
    else:
        tools = binding.look_up(file.granted_tools, BUILT_IN, {})
    return LoadedSkill(file.slug, file, tools, files, None)


def _files_of_draft(run: Run, side: Side) -> StoredFiles:
    """Read at once, since the user goes on editing. If the draft has been saved since, its skill has them."""
    skill_id = run.draft.skill_id if run.draft else run.skill_id
    try:
        return HeldFiles(StoredFiles(Draft(pk=run.draft_id or run.pk, skill_id=skill_id, manifest=side.manifest)))
    except IndexError:
        raise ValidationError(
            _("The draft's files were changed before the tests had read them. Run them again.")
        ) from None


def ready_router(run: Run, beat: Callable[[], None]) -> Index:
    """Waits for the embedding model, which would change results halfway. For a proposal, gives the skills to meet.

    Those are its team's, and nobody's own: its result must be the same for every reader.
    """
    embedding.model().fetch()
    while embedding.model().wait(0.5):
        beat()
    if run.owner or not run.skill:
        return Index()
    live = Skill.objects.filter(~IS_AGENT, team=run.skill.team_id, current__isnull=False, withdrawn=False)
    return routing.index_of(list(live.exclude(pk=run.skill.pk).values_list("current", flat=True)), beat)


def stages_of(run: Run, team: Index, beat: Callable[[], None]) -> dict[Side, Stage]:
    sides = list(run.sides.select_related("version", "model"))
    skills = [skill_of(run, side) for side in sides]
    assert skills[0], "The first side is the one under test."
    if run.owner:
        same_name = access.visible_skills(run.owner).filter(slug=skills[0].slug).values_list("pk", flat=True)
        rivals = triggering.enabled_skills(run.owner, {*same_name, *filter(None, [run.skill_id])})
    else:
        rivals = triggering.among(team)
    blocked = blocks.for_user(run.owner or 0, using=[run.skill.team_id] if run.skill and run.skill.team_id else [])
    payer = run.proposed.author if run.proposed else run.owner
    speakers = [Speaker(side.model, beat, payer) if side.model else None for side in sides]
    # One judge for both sides, or a comparison of models would also be one of judges.
    first = Stage(skills[0], rivals, speakers[0], speakers[0], skills[0].files, blocked, run.triggers_only)
    return {
        side: replace(first, skill=skill, speaker=speaker)
        for side, skill, speaker in zip(sides, skills, speakers, strict=True)
    }
