"""The inbox, and the page on which a proposal is discussed and decided."""

from http import HTTPStatus
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext

from skillhub.accounts.access import UserRequest
from skillhub.accounts.models import User
from skillhub.core.forms import errors_shown_in
from skillhub.core.text import whole_number
from skillhub.library.models import SkillVersion
from skillhub.sharing import access, comparison, reviewing, timeline
from skillhub.sharing.forms import ResponseForm
from skillhub.sharing.models import Comment, Proposal
from skillhub.sharing.reviewing import UNSETTLED, State
from skillhub.sharing.views import behaviour
from skillhub.sharing.views.common import shared_skill, visible_proposal

PAGE_SIZE = 30


def inbox(request: UserRequest) -> HttpResponse:
    visible = access.visible_proposals(request.user)
    tabs = {
        "waiting": (gettext("Waiting for me"), access.inbox(request.user)),
        "mine": (gettext("Mine"), visible.filter(proposer=request.user).exclude(state=State.SUPERSEDED)),
        "open": (gettext("All open"), visible.filter(state__in=UNSETTLED)),
        "decided": (
            gettext("Decided"),
            visible.filter(state__in=[State.APPROVED, State.CLOSED]).order_by("-decided_at"),
        ),
    }
    shown = request.GET["show"] if request.GET.get("show") in tabs else "waiting"
    skill = shared_skill(request, pk) if (pk := whole_number(request.GET.get("skill"))) else None
    found = tabs[shown][1].filter(skill=skill) if skill else tabs[shown][1]
    page = Paginator(found.values_list("pk", flat=True), PAGE_SIZE).get_page(request.GET.get("page"))
    ids = list(page)
    rows = Proposal.objects.select_related("skill__team", "content", "proposer")
    by_id = rows.defer("content__text", "content__manifest", "skill__cues", "skill__triggers").in_bulk(ids)
    comments = dict(Comment.objects.filter(proposal__in=ids).values_list("proposal").annotate(Count("pk")).order_by())
    context = {
        "tabs": [(name, title) for name, (title, _) in tabs.items()],
        "shown": shown,
        "skill": skill,
        "page": page,
        "rows": [(by_id[pk], comments.get(pk, 0)) for pk in ids if pk in by_id],
    }
    return render(request, "sharing/reviews.html", context)


def proposal(request: UserRequest, proposal_id: int) -> HttpResponse:
    """Whatever refuses an answer, the page comes back with the comment still in its box."""
    form, status = ResponseForm(request.POST or None), HTTPStatus.OK
    found = visible_proposal(request, proposal_id)
    if form.is_valid():
        try:
            with errors_shown_in(form):
                return redirect(_answer(found, request.POST.get("answer", ""), request.user, **form.cleaned_data))
        except PermissionDenied as refusal:
            form.add_error(None, str(refusal))
            status = HTTPStatus.FORBIDDEN
        found = visible_proposal(request, proposal_id)
    return render(request, "sharing/proposal.html", _page(request, found) | {"form": form}, status=status)


def _answer(found: Proposal, answer: str, actor: User, comment: str, over: int | None) -> str:
    match answer:
        case "approve":
            return reviewing.approve(found, actor=actor, comment=comment, over=over).path
        case "request-changes":
            return reviewing.request_changes(found, actor=actor, comment=comment).path
        case "close":
            return reviewing.close(found, actor=actor, comment=comment).path
    added = reviewing.comment(found, comment, actor=actor)
    return f"{added.proposal.path}#respond"


def _page(request: UserRequest, found: Proposal) -> dict[str, Any]:
    revisions, against, is_unsettled = timeline.revisions_of(found), _against(found), found.state in UNSETTLED
    diff = comparison.between(against, found.content)
    before = found.revises if "since" in request.GET else None
    return {
        **behaviour.context(found, request.user),
        "proposal": found,
        "skill": found.skill,
        "against": against,
        "diff": diff,
        "since": comparison.between(before.content, found.content) if before else None,
        "revisions": revisions,
        "entries": timeline.entries(revisions),
        "is_unsettled": is_unsettled,
        "is_behind": is_unsettled and found.base_id != found.skill.current_id,
        "may_review": access.may_review(found, request.user),
        "may_close": is_unsettled and access.may_close(found, request.user),
        "may_revise": found.proposer == request.user and not (found.origin or found.published_id),
        "reviewers": User.objects.filter(pk__in=access.reviewer_ids(found)) if found.state == State.OPEN else None,
    }


def _against(found: Proposal) -> SkillVersion | None:
    """The version that it would replace, or did."""
    if found.published:
        return access.versions_of(found.skill).filter(number=found.published.number - 1).first()
    return found.skill.current if found.state in UNSETTLED else found.base
