"""Shows exactly what would be shared, and then proposes it."""

import hashlib
import json
from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.core.errors import Conflict
from skillhub.core.forms import errors_shown_in
from skillhub.core.text import whole_number
from skillhub.core.undo import refusal_as_notice
from skillhub.library.access import own_agents, own_drafts, own_skills_and_agents, team_ids
from skillhub.library.models import Draft
from skillhub.sharing import editing, proposals
from skillhub.sharing.comparison import Comparison, files_at
from skillhub.sharing.content import content_of
from skillhub.sharing.forms import ProposeForm
from skillhub.sharing.lineups import SkillsLacking
from skillhub.sharing.models import Proposal
from skillhub.sharing.offers import Offer
from skillhub.sharing.views.common import shared_skill, visible_proposal
from skillhub.teams.access import teams_of


def publish(request: UserRequest, skill_id: int) -> HttpResponse:
    user = request.user
    skill, teams = get_object_or_404(own_skills_and_agents(user), pk=skill_id), teams_of(user).in_bulk()
    asked = whole_number(request.POST.get("team") or request.GET.get("team"))
    if asked and asked not in teams:
        raise Http404
    if not teams:
        return render(request, "sharing/publish.html", {"source": skill, "name": skill.name})
    last = Proposal.objects.filter(source=skill).values_list("skill__team", flat=True).first()
    usual = last or (skill.upstream.skill.team_id if skill.upstream else None)
    team = teams.get(asked or usual) or next(iter(teams.values()))
    context = {
        "source": skill,
        "name": skill.name,
        "to": team,
        "teams": list(teams.values()),
        "unsaved": own_drafts(user).filter(skill=skill, changed=True).order_by("-updated_at").only("pk").first(),
    }
    return _offer(
        request,
        context,
        lambda: proposals.preview(team, skill, user),
        lambda note: proposals.propose(team, actor=user, source=skill, note=note),
    )


def propose_draft(request: UserRequest, draft_id: UUID) -> HttpResponse:
    draft = _team_draft(request, draft_id)
    context = {"draft": draft, "name": draft.title, "to": draft.skill and draft.skill.team}
    return _offer(request, context, lambda: editing.preview(draft), lambda note: editing.propose(draft, note))


def _offer(
    request: UserRequest, context: dict[str, Any], preview: Callable[[], Offer], propose: Callable[[str], Proposal]
) -> HttpResponse:
    form = ProposeForm(request.POST or None)
    try:
        offer = preview()
    except ValidationError as error:
        context |= {"problems": error.messages, "lacks": error.lacks if isinstance(error, SkillsLacking) else []}
    else:
        current = offer.current
        diff = Comparison(content_of(current) if current else None, offer.content, files_at(current))
        seen = _fingerprint(offer, diff)
        if form.is_valid():
            with errors_shown_in(form):
                if form.cleaned_data["seen"] != seen:
                    raise Conflict(_("This changed after you opened the page. Look it over again; nothing was shared."))
                return _proposed(request, propose(form.cleaned_data["note"]))
        context |= {"offer": offer, "diff": diff, "seen": seen}
    return render(request, f"sharing/publish.html{'#offer' if request.htmx else ''}", context | {"form": form})


def _fingerprint(offer: Offer, diff: Comparison) -> str:
    """Of all that the page shows. A tool's reference will not do: a preview's copy of it is not kept."""
    tools = [(tool.name, tool.rows) for tool in diff.tools]
    shown = [offer.team.pk, offer.at_once, offer.current and offer.current.pk, diff.new.file.text, diff.new.manifest]
    return hashlib.sha256(json.dumps([shown, tools]).encode()).hexdigest()


def _proposed(request: UserRequest, proposal: Proposal) -> HttpResponse:
    if proposal.published:
        messages.success(request, _("Published as version %(number)s.") % {"number": proposal.published.number})
        return redirect("sharing:skill", proposal.skill_id)
    messages.success(request, _("Proposed. Its reviewers have been notified."))
    return redirect("sharing:proposal", proposal.pk)


def edit(request: UserRequest, shared_skill_id: int) -> HttpResponse:
    return redirect("studio:editor", editing.open_skill(shared_skill(request, shared_skill_id), actor=request.user).pk)


def revise(request: UserRequest, proposal_id: int) -> HttpResponse:
    proposal = visible_proposal(request, proposal_id)
    if own_agents(request.user).filter(pk=proposal.source_id or 0).exists():
        return redirect("agents:edit", proposal.source_id)
    return redirect("studio:editor", editing.reopen(proposal, actor=request.user).pk)


@require_POST
def catch_up(request: UserRequest, draft_id: UUID) -> HttpResponse:
    with refusal_as_notice(request):
        if conflicts := editing.catch_up(_team_draft(request, draft_id)):
            messages.warning(
                request, _("Some changes clash with yours. Settle them in %(names)s.") % {"names": ", ".join(conflicts)}
            )
        else:
            messages.success(request, _("Your draft now has the newest version's changes."))
    return redirect("studio:editor", draft_id)


def _team_draft(request: UserRequest, draft_id: UUID) -> Draft:
    return get_object_or_404(own_drafts(request.user), pk=draft_id, skill__team__in=team_ids(request.user))
