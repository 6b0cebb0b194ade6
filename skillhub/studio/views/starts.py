"""The ways into the editor."""

from pathlib import Path
from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import get_language, gettext_lazy
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from skillhub import skillformat
from skillhub.accounts.access import UserRequest
from skillhub.chat.access import listed_chats, own_chats
from skillhub.connectors.access import chat_models
from skillhub.core.forms import Multiline, errors_shown_in
from skillhub.core.undo import refusal_shown
from skillhub.library import access, binding, drafts
from skillhub.library.files import StoredFiles
from skillhub.library.models import Skill
from skillhub.studio.ghostwriter import commission
from skillhub.studio.models import Brief


class DescriptionForm(forms.Form):
    text = Multiline(
        label=gettext_lazy("What should the skill do?"),
        max_length=20_000,
        widget=forms.Textarea(
            {"rows": 3, "placeholder": gettext_lazy("Turn my rough notes into minutes, with owners and dates.")}
        ),
    )
    model = forms.ModelChoiceField(chat_models(), label=gettext_lazy("Model"), empty_label=None, required=False)


def _starters() -> dict[str, str]:
    translated = settings.STARTERS_DIR / (get_language() or settings.LANGUAGE_CODE)
    paths: list[Path] = sorted((translated if translated.is_dir() else settings.STARTERS_DIR).glob("*.md"))
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}


def new(request: UserRequest) -> HttpResponse:
    return redirect("studio:editor", drafts.start(request.user).pk)


def skill(request: UserRequest, skill_id: int) -> HttpResponse:
    # An old chat's chip may name one that is withdrawn by now, or hidden by the user's own.
    if Skill.objects.filter(pk=skill_id, team__in=access.team_ids(request.user), current__isnull=False).exists():
        return redirect("sharing:skill", skill_id)
    if access.own_agents(request.user).filter(pk=skill_id).exists():
        return redirect("agents:edit", skill_id)
    found = get_object_or_404(access.visible_skills(request.user).select_related("current"), pk=skill_id)
    if found.built_in:
        file, (tools,) = binding.file_for(found, request.user), binding.bind([found], request.user)
        return render(request, "studio/built_in.html", {"skill": found, "file": file, "tools": tools})
    return redirect("studio:editor", drafts.open_skill(found, request.user).pk)


def start(request: UserRequest) -> HttpResponse:
    form = DescriptionForm(request.POST or None)
    if form.is_valid():
        with errors_shown_in(form):
            return redirect("studio:writing", commission(request.user, **form.cleaned_data).pk)
    context: dict[str, Any] = {
        "form": form,
        "starters": [(key, skillformat.parse(text)) for key, text in _starters().items()],
        "built_in": access.visible_skills(request.user).filter(owner=None, team=None),
        "chats": listed_chats(request.user).exclude(title="")[:5],
    }
    return render(request, "studio/start.html", context)


@require_POST
def from_starter(request: UserRequest) -> HttpResponse:
    if not (text := _starters().get(request.POST.get("starter", ""))):
        raise Http404
    return redirect("studio:editor", drafts.start(request.user, text).pk)


@require_POST
def from_skill(request: UserRequest, skill_id: int) -> HttpResponse:
    version = get_object_or_404(access.visible_skills(request.user), pk=skill_id).version
    return redirect("studio:editor", drafts.start(request.user, version.text, StoredFiles(version)).pk)


@require_POST
def from_chat(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = get_object_or_404(own_chats(request.user), pk=chat_id)
    with refusal_shown(request):
        return redirect("studio:writing", commission(request.user, chat=chat).pk)
    return redirect("chat:show", chat.pk)


def writing(request: UserRequest, draft_id: UUID) -> HttpResponse:
    draft = get_object_or_404(access.own_drafts(request.user), pk=draft_id)
    if not (brief := Brief.objects.filter(draft=draft).first()):
        editor = reverse("studio:editor", args=[draft.pk])
        return HttpResponseClientRedirect(editor) if request.htmx else redirect(editor)
    if request.method == "POST":
        if "again" in request.POST:
            with refusal_shown(request):
                again = commission(request.user, text=brief.text, chat=brief.chat, model=brief.model)
                drafts.discard(draft)
                return redirect("studio:writing", again.pk)
            return redirect("studio:writing", draft.pk)
        brief.delete()
        with drafts.editing(draft, writer="model") as draft:
            drafts.set_fields(
                draft, {"name": "", "description": brief.text, "instructions": brief.written, "tools": []}
            )
        return redirect("studio:editor", draft.pk)
    return render(request, "studio/writing.html#progress" if request.htmx else "studio/writing.html", {"brief": brief})
