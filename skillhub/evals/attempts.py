"""One case, once, on one side. The worker and the command both come here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from skillhub.chat.replies import NO_MODEL
from skillhub.chat.skill_files import text_of
from skillhub.core.text import clip
from skillhub.engine.prompt import DoesNotFit
from skillhub.evals import grading, triggering
from skillhub.evals.grading import Finding
from skillhub.evals.models import Verdict
from skillhub.evals.rehearsal import Rehearsal, Transcript
from skillhub.evals.speaker import Speaker
from skillhub.library.binding import LoadedSkill
from skillhub.metering.meter import LimitReached
from skillhub.providers import ProviderError
from skillhub.skillformat.cases.reading import input_path
from skillhub.skillformat.cases.shapes import Case
from skillhub.teams.blocks import Blocks
from skillhub.tools.base import ToolError

MAX_REPEATS, MAX_ATTACHED = 10, 100_000


@dataclass(frozen=True)
class Stage:
    skill: LoadedSkill | None  # None: the model alone.
    rivals: triggering.Rivals
    speaker: Speaker | None
    judge: Speaker | None
    inputs: Mapping[str, bytes]  # The files of the skill that the cases come from.
    blocks: Blocks = field(default_factory=Blocks)
    triggers_only: bool = False


@dataclass
class Outcome:
    findings: list[Finding] = field(default_factory=list)
    transcript: list[dict[str, Any]] = field(default_factory=list)
    outage: str = ""  # What the model's server did in place of answering.

    @property
    def verdict(self) -> Verdict:
        states = {finding.passed for finding in self.findings}
        return Verdict.FAILED if False in states else Verdict.PASSED if states == {True} else Verdict.ERROR


def times_to_run(case: Case, *, has_skill: bool, triggers_only: bool, repeats: int) -> int:
    """The router gives the same answer each time."""
    if case.needs_model and not triggers_only:
        return repeats
    return int(has_skill and (case.should_trigger is not None or not triggers_only))


def attempt(case: Case, stage: Stage) -> Outcome:
    outcome, skill = Outcome(), stage.skill
    if case.expects_nothing:
        return Outcome([Finding(_("Expects something"), None, _("This case expects nothing. Add an expectation."))])
    if skill and case.should_trigger is not None:
        is_active, finding = triggering.trigger(case, skill.file, stage.rivals)
        outcome.findings.append(finding)
        # A skill that should have been triggered is used anyway, so that a miss does not hide how it behaves.
        skill = skill if is_active or case.should_trigger else None
    if case.needs_model and not stage.triggers_only:
        _converse(case, skill, stage, outcome)
    return outcome


def _converse(case: Case, skill: LoadedSkill | None, stage: Stage, outcome: Outcome) -> None:
    transcript, answers = Transcript(), _("Ends in an answer")
    try:
        if not (stage.speaker and stage.judge):
            raise ToolError(_(NO_MODEL))
        rehearsal = Rehearsal(case, skill, stage.speaker, stage.blocks, _attached(case, stage.inputs))
        transcript = rehearsal.transcript
        rehearsal.play()
        if transcript.flaw:
            outcome.findings.append(Finding(answers, False, transcript.flaw))
        outcome.findings += (grading.check(each, transcript) for each in case.checks)
        answers = _("Is judged by a model")
        for statement in case.rubric:
            outcome.findings.append(grading.judged(statement, case, transcript, stage.judge))
    except LimitReached:  # It is no verdict on the case, and the next would fare no better.
        raise
    except (ProviderError, DoesNotFit, ToolError) as error:
        outcome.findings.append(Finding(answers, None, str(error)))
        outcome.outage = str(error) if isinstance(error, ProviderError) else ""
    except TimeoutError:
        outcome.findings.append(Finding(answers, None, grading.too_slow()))
    outcome.transcript = transcript.shown()


def _attached(case: Case, files: Mapping[str, bytes]) -> str:
    texts = []
    for typed in case.files:
        if not (path := input_path(typed, files)):
            raise ToolError(_("The case attaches %(path)s, which is not among the skill's files.") % {"path": typed})
        try:
            text = clip(text_of(files[path]), MAX_ATTACHED // len(case.files))
        except ToolError as error:
            raise ToolError(f"{path}: {error}") from None
        texts.append(f"=== FILE: {path.rpartition('/')[2]} ===\n{text}\n=== END OF FILE ===")
    return "\n\n".join(texts)


class Outages:
    """Tells a server that is down from a case that it cannot take."""

    LIMIT = 5

    def __init__(self) -> None:
        self._in_a_row: dict[object, int] = {}

    def note(self, stage: Stage, outcome: Outcome) -> None:
        """Raises ProviderError once it is no use going on."""
        if outcome.outage or outcome.transcript:
            count = self._in_a_row[stage.speaker] = self._in_a_row.get(stage.speaker, 0) + 1 if outcome.outage else 0
            if count >= self.LIMIT:
                raise ProviderError(_("The model failed five times in a row. %(cause)s") % {"cause": outcome.outage})
