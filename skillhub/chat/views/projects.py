from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.chat import access, projects
from skillhub.chat.models import Project
from skillhub.chat.views import settings
from skillhub.core.forms import errors_shown_in
from skillhub.core.undo import offer_undo, refusal_shown

CHATS_A_PAGE = 20


class NameForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=projects.MAX_NAME)


class ProjectForm(NameForm):
    tools = forms.BooleanField(
        label=gettext_lazy("Tools"), required=False, widget=forms.CheckboxInput({"role": "switch"})
    )

    def __init__(self, request: UserRequest, project: Project) -> None:
        agents, agent = settings.agent_choices(project, request.user)
        initial = {"name": project.name, "tools": project.tools is not False, "agent": agent}
        super().__init__(request.POST or None, initial=initial)
        self.fields["agent"] = forms.ChoiceField(
            label=_("Agent"), choices=[("", _("No agent")), *agents], required=False
        )


def _project(request: UserRequest, project_id: int) -> Project:
    return get_object_or_404(access.own_projects(request.user), pk=project_id)


def project_list(request: UserRequest) -> HttpResponse:
    form = NameForm(request.POST or None)
    if form.is_valid():
        with errors_shown_in(form):
            return redirect("chat:project", projects.create_project(form.cleaned_data["name"], actor=request.user).pk)
    own = access.own_projects(request.user)
    counted = own.annotate(chat_count=Count("chats", filter=Q(chats__deleted_at=None))).order_by(
        *Project._meta.ordering or ()
    )
    context = {"form": form, "projects": counted, "deleted": access.deleted_projects(request.user)[:50]}
    return render(request, "chat/projects.html", context)


def show(request: UserRequest, project_id: int) -> HttpResponse:
    project = _project(request, project_id)
    if request.htmx:
        return render(request, "chat/overrides.html#rows", settings.skill_rows(request, project))
    form, agent = ProjectForm(request, project), settings.chosen_agent(request)
    if form.is_valid():
        with errors_shown_in(form), transaction.atomic():
            projects.rename_project(project, form.cleaned_data["name"])
            if "tools" in form.changed_data:
                projects.set_tools(project, form.cleaned_data["tools"])
            if "agent" in form.changed_data:
                projects.set_agent(project, agent)
            messages.success(request, _("Saved."))
            return redirect("chat:project", project.pk)
    chats = access.listed_chats(request.user).filter(project=project)
    page = Paginator(chats, CHATS_A_PAGE).get_page(request.GET.get("page"))
    context = {"project": project, "form": form, "page": page, **settings.skill_rows(request, project)}
    return render(request, "chat/project.html", context)


@require_POST
def skill(request: UserRequest, project_id: int, skill_id: int) -> HttpResponse:
    return settings.override_skill(request, _project(request, project_id), skill_id)


@require_POST
def move_in(request: UserRequest, project_id: int, chat_id: UUID) -> HttpResponse:
    project = _project(request, project_id)
    projects.move_chat(get_object_or_404(access.listed_chats(request.user), pk=chat_id), project)
    return redirect("chat:project", project.pk)


@require_POST
def move_out(request: UserRequest, project_id: int, chat_id: UUID) -> HttpResponse:
    project = _project(request, project_id)
    chat = get_object_or_404(access.listed_chats(request.user), pk=chat_id)
    if chat.project_id == project.pk:
        projects.move_chat(chat, None)
        moved = _("Moved “%(title)s” out of the project.") % {"title": chat.title or _("New chat")}
        offer_undo(request, moved, reverse("chat:move-in", args=[project.pk, chat.pk]))
    return redirect("chat:project", project.pk)


@require_POST
def delete(request: UserRequest, project_id: int) -> HttpResponse:
    project = _project(request, project_id)
    projects.delete_project(project)
    deleted = _("Deleted %(name)s. Its chats are kept.") % {"name": project.name}
    offer_undo(request, deleted, reverse("chat:restore-project", args=[project.pk]))
    return redirect("chat:projects")


@require_POST
def restore(request: UserRequest, project_id: int) -> HttpResponse:
    with refusal_shown(request):
        projects.restore_project(get_object_or_404(access.deleted_projects(request.user), pk=project_id))
        return redirect("chat:project", project_id)
    return redirect("chat:projects")
