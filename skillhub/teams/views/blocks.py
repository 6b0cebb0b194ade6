from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.core.forms import errors_shown_in
from skillhub.core.navigation import next_path
from skillhub.core.undo import offer_undo
from skillhub.teams import actions, blocks
from skillhub.teams.forms import BlockForm
from skillhub.teams.views.frame import PAGE_SIZE, place_in, team_page


def block_list(request: UserRequest, team_id: int) -> HttpResponse:
    place, form = place_in(request, team_id), BlockForm()
    if request.method == "POST":
        actions.require_maintainer(place.role, _("Only an owner or a maintainer can change blocks."))
        form = BlockForm(request.GET.dict() | request.POST.dict())  # Undo has its fields in the address.
    if form.is_valid():
        with errors_shown_in(form):
            rows = blocks.block(place.team, form.cleaned_data["kind"], form.cleaned_data["value"], actor=request.user)
            text = _("Blocked %(names)s and more.") if len(rows) > 5 else _("Blocked %(names)s.")
            messages.success(request, text % {"names": ", ".join(row.value for row in rows[:5])})
            return redirect("teams:blocks", team_id)
    page = Paginator(place.team.blocks.all(), PAGE_SIZE).get_page(request.GET.get("page"))
    return team_page(request, place, "blocks", form=form, page=page)


@require_POST
def unblock(request: UserRequest, team_id: int, block_id: int) -> HttpResponse:
    row = blocks.unblock(place_in(request, team_id).team, block_id, actor=request.user)
    page = reverse("teams:blocks", args=[team_id])
    offer_undo(
        request,
        _("Unblocked %(value)s.") % {"value": row.value},
        f"{page}?{urlencode({'kind': row.kind, 'value': row.value})}",
    )
    return redirect(next_path(request) or page)
