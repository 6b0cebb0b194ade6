"""Skills' tests, and the behaviour diff of a proposal."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.core.exceptions import ValidationError
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Field, Query, Router

from skillhub.api import shapes
from skillhub.api.replies import Page, Reply, described, one_of
from skillhub.api.root import ApiRequest
from skillhub.api.skills import numbered
from skillhub.connectors.access import chat_models
from skillhub.connectors.models import ChatModel
from skillhub.evals import access, actions, reports
from skillhub.evals.attempts import MAX_REPEATS
from skillhub.evals.models import Change, Run, Side, State, Verdict
from skillhub.library.models import Skill, SkillVersion
from skillhub.library.subscriptions import as_used
from skillhub.sharing import behaviour
from skillhub.sharing.access import visible_proposals

router = Router(tags=["Tests"])


class TestedVersion(shapes.Exact):
    version: shapes.Number | None = Field(None, description="By default, the one that you use.")


class Baseline(shapes.Exact):
    version: shapes.Number | None = None
    model: shapes.Id | None = None
    without: bool = Field(False, description="The model with no skill.")


class NewTestRun(TestedVersion):
    model: shapes.Id | None = None
    against: Baseline | None = Field(None, description="What is left out is as on the side under test.")
    repeats: int = Field(1, ge=1, le=MAX_REPEATS)
    triggers_only: bool = False


class ListedCase(Reply, extra="allow"):
    """Its other fields are as in a file of cases."""

    path: str = Field(description="Empty for an example.")
    prompt: str


class Cases(Reply):
    items: list[ListedCase]
    errors: list[str]
    warnings: list[str]


class RunSummary(Reply):
    id: UUID
    name: str
    skill: int | None
    state: str = one_of(State)
    passed: bool
    problem: str = Field(description="Why it could not finish.")
    repeats: int
    triggers_only: bool
    total: int | None = Field(description="How many results it will have. Null until its cases have been read.")
    created_at: datetime


class Tally(Reply):
    passed: int
    errors: int
    total: int
    pass_rate: float | None


class SideTally(Tally):
    kind: str = one_of(Side.Kind)
    version: int | None
    model: str
    comparable_pass_rate: float | None = Field(description="Over the cases that both sides ran.")


class CaseTally(Reply):
    number: int
    title: str
    path: str
    change: str = one_of(Change, "")
    trend: Literal["better", "worse", ""]
    sides: list[Tally]


class TakenMessage(Reply):
    message: str
    skill: str = Field(description="Whose message it is.")
    is_lost: bool = Field(description="That skill had it, and has it no longer.")


class RunReport(RunSummary):
    done: int
    sides: list[SideTally]
    cases: list[CaseTally]
    broken: list[str] = Field(description="What is wrong with the files of cases.")
    taken: list[TakenMessage]


class Finding(Reply):
    expected: str
    passed: bool | None = Field(description="Null if it could not be checked.")
    evidence: str
    judge: str


class RehearsedText(Reply):
    assistant: str


class RehearsedCall(Reply):
    tool: str
    arguments: str = Field(description="As JSON, clipped if long.")
    result: str
    state: str
    asked: bool
    canned: bool


class Attempt(Reply):
    verdict: str = one_of(Verdict)
    findings: list[Finding]
    transcript: list[RehearsedText | RehearsedCall]


class CaseResults(Reply):
    case: dict[str, Any] = Field(description="As in a file of cases.")
    sides: list[list[Attempt]]


class Behaviour(Reply):
    required: bool
    objection: str
    run: RunReport | None


def _skill(request: ApiRequest, skill_id: int) -> Skill:
    return get_object_or_404(access.testable_skills(request.auth), pk=skill_id)


def _version(request: ApiRequest, skill: Skill, number: int | None) -> SkillVersion:
    return numbered(skill, number) if number else as_used([skill], request.auth)[0].version


def _model(model_id: int | None) -> ChatModel | None:
    if model_id and not chat_models().filter(pk=model_id).exists():
        raise ValidationError(_("There is no model %(id)s. `GET models` lists them.") % {"id": model_id})
    return chat_models().get(pk=model_id) if model_id else None


def _summary(run: Run) -> dict[str, Any]:
    same = ("id", "name", "state", "passed", "problem", "repeats", "triggers_only", "total", "created_at")
    return {name: getattr(run, name) for name in same} | {"skill": run.skill_id}


def _tally(tally: reports.Tally) -> dict[str, Any]:
    return {"passed": tally.passed, "errors": tally.errors, "total": tally.total, "pass_rate": tally.rate}


def _report(run: Run) -> dict[str, Any]:
    report = reports.report_of(run)
    sides = [
        {"kind": side.kind, "version": side.number or None, "model": side.model_name, **_tally(tally)}
        | {"comparable_pass_rate": shared.rate}
        for (side, tally), (_side, shared) in zip(report.totals, report.like_for_like or report.totals, strict=True)
    ]
    cases = [
        {name: getattr(row.item, name) for name in ("number", "title", "path", "change")}
        | {"trend": row.trend, "sides": list(map(_tally, row.tallies))}
        for row in report.rows
    ]
    more = {"done": report.done, "sides": sides, "cases": cases, "broken": run.broken, "taken": run.taken}
    return _summary(run) | more


@router.get("skills/{int:skill_id}/tests", response=described(Cases))
def list_cases(request: ApiRequest, skill_id: int, query: Query[TestedVersion]) -> Any:
    """They are the skill's examples and its files under `evals/`. Change them as you would any file."""
    _, suite = actions.read(_version(request, _skill(request, skill_id), query.version))
    return {
        "items": [{"path": each.path, **each.case.written()} for each in suite.entries],
        "errors": list(map(str, suite.errors)),
        "warnings": list(map(str, suite.warnings)),
    }


@router.post("skills/{int:skill_id}/tests/runs", response=described(RunSummary))
@shapes.only_among(access.testable_skills, "skill_id")
def start_run(request: ApiRequest, skill_id: int, body: NewTestRun) -> Any:
    """Poll the run until its `state` is neither `queued` nor `running`."""
    skill, against = _skill(request, skill_id), None
    if other := body.against:
        version = numbered(skill, other.version) if other.version else None
        against = actions.Against(version, _model(other.model), other.without)
    options = body.model_dump(include={"repeats", "triggers_only"})
    subject = _version(request, skill, body.version)
    return _summary(actions.start(subject, actor=request.auth, model=_model(body.model), against=against, **options))


@router.get("skills/{int:skill_id}/tests/runs", response=described(Page[RunSummary]))
def list_runs(request: ApiRequest, skill_id: int, query: Query[shapes.Paging]) -> Any:
    """Your own, newest first."""
    return query.page(access.own_runs(request.auth).filter(skill=_skill(request, skill_id)), _summary)


@router.get("test-runs/{uuid:test_run_id}", response=described(RunReport))
def read_run(request: ApiRequest, test_run_id: UUID) -> Any:
    """In each `sides`, the first is under test, and a second is what it is compared with."""
    return _report(get_object_or_404(access.visible_runs(request.auth), pk=test_run_id))


@router.get("test-runs/{uuid:test_run_id}/cases/{int:number}", response=described(CaseResults))
def read_results(request: ApiRequest, test_run_id: UUID, number: int) -> Any:
    """Cases count from 1. For each side, each repeat. A finding with a `judge` is that model's opinion."""
    item = get_object_or_404(get_object_or_404(access.visible_runs(request.auth), pk=test_run_id).items, number=number)
    sides = [
        [{name: getattr(each, name) for name in ("verdict", "findings", "transcript")} for each in results]
        for _, results in reports.results_by_side(item)
    ]
    return {"case": item.case, "sides": sides}


@router.post("test-runs/{uuid:test_run_id}/cancel", response=described(RunSummary))
def cancel_run(request: ApiRequest, test_run_id: UUID) -> Any:
    run = Run.objects.filter(pk=get_object_or_404(access.own_runs(request.auth), pk=test_run_id).pk)
    actions.cancel(run)
    return _summary(run.get())


@router.get("proposals/{int:proposal_id}/behaviour", response=described(Behaviour))
def read_behaviour(request: ApiRequest, proposal_id: int) -> Any:
    """`objection` is why approving it would be refused with 409, if the team requires tests."""
    proposal = get_object_or_404(visible_proposals(request.auth), pk=proposal_id)
    run, objection = behaviour.shown_run(proposal), "" if proposal.decided_at else behaviour.objection(proposal)
    return {"required": behaviour.is_required(proposal.skill), "objection": objection, "run": run and _report(run)}


@router.post("proposals/{int:proposal_id}/behaviour", response=described(RunSummary))
def run_behaviour(request: ApiRequest, proposal_id: int) -> Any:
    """For its proposer and reviewers. If a run is going, that one is returned."""
    proposal = get_object_or_404(visible_proposals(request.auth), pk=proposal_id)
    return _summary(behaviour.run_again(proposal, actor=request.auth))
