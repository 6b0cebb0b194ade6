"""A run's progress and results."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.evals import access, actions, reports
from skillhub.evals.models import Run
from skillhub.skillformat.cases.arguments import as_lines


def _run(request: UserRequest, test_run_id: UUID) -> Run:
    return get_object_or_404(access.visible_runs(request.user).select_related("draft", "proposed"), pk=test_run_id)


def _back(run: Run) -> str:
    if run.proposed:
        return reverse("sharing:proposal", args=[run.proposed.proposal.pk]) + "#behaviour"
    if run.draft and not run.draft.deleted_at:
        return reverse("evals:draft", args=[run.draft_id])
    return reverse("evals:skill", args=[run.skill_id]) if run.skill_id else reverse("library:list")


def show(request: UserRequest, test_run_id: UUID) -> HttpResponse:
    run = _run(request, test_run_id)
    template = "evals/run.html#report" if "HX-Request" in request.headers else "evals/run.html"
    return render(request, template, {"run": run, "report": reports.report_of(run), "back": _back(run)})


def result(request: UserRequest, test_run_id: UUID, number: int) -> HttpResponse:
    run = _run(request, test_run_id)
    item = get_object_or_404(run.items, number=number)
    context = {"run": run, "item": item, "sides": reports.results_by_side(item), "count": run.items.count()}
    said = [each | {"arguments": as_lines(each.get("arguments", {}))} for each in item.case.get("history", ())]
    return render(request, "evals/result.html", context | {"earlier": [*said, {"user": item.case["prompt"]}]})


@require_POST
def cancel(request: UserRequest, test_run_id: UUID) -> HttpResponse:
    run = get_object_or_404(access.own_runs(request.user), pk=test_run_id)
    actions.cancel(Run.objects.filter(pk=run.pk))
    return redirect(run.path)
