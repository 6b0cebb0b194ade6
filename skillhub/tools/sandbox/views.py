import uuid
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.core.forms import errors_shown_in
from skillhub.tools import outcomes
from skillhub.tools.base import ToolContext, ToolError
from skillhub.tools.rows import TYPES, Row
from skillhub.tools.sandbox import access, actions
from skillhub.tools.sandbox.forms import ShellToolForm, TrialForm
from skillhub.tools.sandbox.models import ShellTool
from skillhub.tools.sandbox.shell import OwnCommand


def edit(request: UserRequest, shell_tool_id: int | None = None) -> HttpResponse:
    tool = None if shell_tool_id is None else get_object_or_404(access.own_tools(request.user), pk=shell_tool_id)
    form = ShellToolForm(request.POST or None, tool, name=request.GET.get("name", ""))
    if form.is_valid():
        with errors_shown_in(form):
            if tool:
                actions.change_tool(tool, form.definition())
            else:
                actions.create_tool(form.definition(), actor=request.user)
            return outcomes.saved(request)
    trial = TrialForm(None, form.filled_rows, takes_files=bool(form["takes_files"].value()))
    trial.initial = {name: request.POST.get(trial.add_prefix(name)) for name in trial.fields}
    page = {"form": form, "trial": trial, "tool": tool, "types": TYPES, "blank_row": Row()}
    return render(request, "sandbox/edit.html", page)


@require_POST
def test(request: UserRequest) -> HttpResponse:
    """Runs the tool as it stands on the page, saved or not."""
    form = ShellToolForm(request.POST, None)
    trial = TrialForm(request.POST, form.filled_rows, takes_files=bool(form["takes_files"].value()))
    page: dict[str, Any] = {"tested": form, "trial": trial}
    if form.is_valid():
        with errors_shown_in(form):
            tool = OwnCommand(ShellTool(**actions.columns(form.definition())))
            try:
                if trial.is_valid():
                    tool.checked_plan(request.user, trial.arguments())
                    page["result"] = tool.run(ToolContext(uuid.uuid4(), tool.seconds, request.user), trial.arguments())
            except ToolError as error:
                page["failure"] = str(error)
    return render(request, "sandbox/edit.html#trial", page)


@require_POST
def delete(request: UserRequest, shell_tool_id: int) -> HttpResponse:
    tool = get_object_or_404(access.own_tools(request.user), pk=shell_tool_id)
    return outcomes.delete(request, tool, "sandbox:restore")


@require_POST
def restore(request: UserRequest, shell_tool_id: int) -> HttpResponse:
    return outcomes.restore(request, get_object_or_404(access.deleted_tools(request.user), pk=shell_tool_id))
