"""Starting and stopping runs."""

from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.connectors.access import chat_models
from skillhub.connectors.models import ChatModel
from skillhub.core.errors import Conflict
from skillhub.core.queue import enqueue_on_commit
from skillhub.evals import planning
from skillhub.evals.attempts import MAX_REPEATS
from skillhub.evals.models import WORKING, Run, Side, State
from skillhub.library import drafts
from skillhub.library.files import StoredFiles
from skillhub.library.models import Draft, SkillVersion
from skillhub.metering.limits import require_tokens
from skillhub.skillformat import SkillFile, SkillFileError, parse_bundle
from skillhub.skillformat.cases.reading import Suite, read_suite

MAX_WORKING = 3


@dataclass(frozen=True)
class Against:
    """What to compare with. What is left out is as on the side under test."""

    version: SkillVersion | None = None
    model: ChatModel | None = None
    without: bool = False


def read(subject: Draft | SkillVersion) -> tuple[SkillFile, Suite]:
    files = StoredFiles(subject)
    try:
        file = (
            drafts.read(subject)
            if isinstance(subject, Draft)
            else parse_bundle(subject.text, files, subject.skill.name)
        )
    except SkillFileError as error:
        raise ValidationError(_("The draft is not a skill yet. %(cause)s") % {"cause": error}) from None
    return file, read_suite(file, files)


def start(
    subject: Draft | SkillVersion,
    *,
    actor: User,
    model: ChatModel | None = None,
    against: Against | None = None,
    repeats: int = 1,
    triggers_only: bool = False,
) -> Run:
    """The caller has checked that the actor may see the subject."""
    if not 1 <= repeats <= MAX_REPEATS:
        raise ValidationError({"repeats": _("Repeat each case between 1 and %(most)d times.") % {"most": MAX_REPEATS}})
    file, suite = read(subject)
    run = Run(owner=actor, skill_id=subject.skill_id, name=file.name, repeats=repeats, triggers_only=triggers_only)
    model = _model_for(suite, model, triggers_only)
    if model:
        require_tokens(actor)
    planning.require_room((entry.case for entry in suite.entries), 2 if against else 1, run)
    if isinstance(subject, Draft):
        run.draft = subject
        if subject.skill and not subject.changed:  # So that the result says which version it was.
            subject = subject.skill.versions.filter(number=subject.based_on or -1).first() or subject
    sides = [_side(subject, model)]
    if against:
        if against.version and against.version.skill_id != run.skill_id:
            raise ValidationError(_("Only versions of the same skill can be compared."))
        if triggers_only and not against.version:
            raise ValidationError(_("Triggering does not depend on a model. Compare two versions, or run all tests."))
        sides.append(_side(None if against.without else against.version or subject, model and (against.model or model)))
    with transaction.atomic():
        User.objects.select_for_update(no_key=True).get(pk=actor.pk)
        if Run.objects.filter(owner=actor, state__in=WORKING).count() >= MAX_WORKING:
            raise Conflict(_("You have three runs going. Wait for one to finish, or cancel it."))
        return _queue(run, sides)


def _model_for(suite: Suite, chosen: ChatModel | None, triggers_only: bool) -> ChatModel | None:
    cases = [entry.case for entry in suite.entries if not triggers_only or entry.case.should_trigger is not None]
    if not cases:
        none = _("No case says whether it should trigger the skill.") if suite.entries else _("There are no cases yet.")
        raise ValidationError(str(suite.errors[0]) if suite.errors else none)
    if triggers_only or not any(case.needs_model for case in cases):
        return None
    if not (model := chosen or chat_models().first()):
        raise ValidationError(_("No model is set up, so only triggering can be tested."))
    return model


def _side(content: Draft | SkillVersion | None, model: ChatModel | None) -> Side:
    side = Side(kind=Side.Kind.WITHOUT, model=model, model_name=str(model or ""))
    if isinstance(content, Draft):
        side.kind, side.text, side.manifest = Side.Kind.DRAFT, drafts.text_of(content), content.manifest
    elif content:
        side.kind, side.version, side.number = Side.Kind.VERSION, content, content.number
    return side


def _queue(run: Run, sides: list[Side]) -> Run:
    run.save(force_insert=True)
    for side in sides:
        side.run = run
        side.save()
    enqueue_on_commit("run_tests", str(run.pk))
    return run


def start_for_proposal(content: SkillVersion, current: SkillVersion | None, name: str) -> Run:
    """With the skill's row locked. Nobody chooses how it runs, so nobody can choose an easier way."""
    if working := Run.objects.filter(proposed=content, state__in=WORKING).first():
        return working
    model = chat_models().first()
    sides = [_side(each, model) for each in (content, current) if each]
    return _queue(Run(proposed=content, skill_id=content.skill_id, name=name), sides)


def cancel(runs: QuerySet[Run]) -> None:
    """The results so far stay. The worker notices within a second, and hangs up on the model."""
    runs.filter(state__in=WORKING).update(state=State.CANCELLED, worker=None, touched_at=timezone.now())
