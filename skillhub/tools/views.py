from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.core.forms import errors_shown_in
from skillhub.tools import access, actions, outcomes
from skillhub.tools.forms import ToolForm
from skillhub.tools.rows import HTTP_TYPES, PLACES, PlacedRow
from skillhub.tools.trial import Trial


def edit(request: UserRequest, tool_id: int | None = None) -> HttpResponse:
    tool = None if tool_id is None else get_object_or_404(access.own_tools(request.user), pk=tool_id)
    form = ToolForm(request.POST or None, tool, name=request.GET.get("name", ""))
    if form.is_valid():
        with errors_shown_in(form):
            if tool:
                actions.change_tool(tool, form.definition())
            else:
                actions.create_tool(form.definition(), actor=request.user)
            return outcomes.saved(request)
    context = {"form": form, "tool": tool, "types": HTTP_TYPES, "places": PLACES, "blank_row": PlacedRow()}
    return render(request, "tools/edit.html", context)


@require_POST
def try_out(request: UserRequest, tool_id: int | None = None) -> HttpResponse:
    """Tries the form as it stands. Nothing is saved."""
    saved = None if tool_id is None else get_object_or_404(access.own_tools(request.user), pk=tool_id)
    form, row = ToolForm(request.POST, saved), None
    if form.is_valid():
        with errors_shown_in(form):
            row = actions.unsaved_tool(form.definition(), actor=request.user)
    return render(request, "tools/test.html", {"form": form, "trial": row and Trial(row, request.POST).attempt()})


@require_POST
def delete(request: UserRequest, tool_id: int) -> HttpResponse:
    tool = get_object_or_404(access.own_tools(request.user), pk=tool_id)
    return outcomes.delete(request, tool, "tools:restore")


@require_POST
def restore(request: UserRequest, tool_id: int) -> HttpResponse:
    return outcomes.restore(request, get_object_or_404(access.deleted_tools(request.user), pk=tool_id))
