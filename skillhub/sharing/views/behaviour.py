"""The behaviour diff on a proposal's page."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from skillhub.accounts.access import UserRequest
from skillhub.accounts.models import User
from skillhub.core.undo import refusal_as_notice
from skillhub.evals.reports import report_of
from skillhub.sharing import behaviour
from skillhub.sharing.models import Proposal
from skillhub.sharing.views.common import visible_proposal


def context(proposal: Proposal, user: User) -> dict[str, Any]:
    run, is_open = behaviour.shown_run(proposal), proposal.state == Proposal.State.OPEN
    return {
        "run": run,
        "report": report_of(run) if run else None,
        "is_stale": run and is_open and behaviour.is_stale(run, proposal.skill),
        "held_by_tests": behaviour.objection(proposal) if is_open else "",
        "may_test": is_open and not proposal.skill.is_agent and behaviour.has_a_say(proposal, user),
    }


def progress(request: UserRequest, proposal_id: int) -> HttpResponse:
    proposal = visible_proposal(request, proposal_id)
    shown = context(proposal, request.user)
    # Asked after the run is read: a run that has ended stops the polling, and its passing may have published this.
    if "open" in request.GET and visible_proposal(request, proposal_id).at_once:
        return HttpResponseClientRefresh()
    return render(request, "sharing/behaviour.html", {"proposal": proposal, **shown})


@require_POST
def run(request: UserRequest, proposal_id: int) -> HttpResponse:
    proposal = visible_proposal(request, proposal_id)
    with refusal_as_notice(request):
        (behaviour.cancel if "cancel" in request.POST else behaviour.run_again)(proposal, actor=request.user)
    return redirect(f"{proposal.path}#behaviour")
