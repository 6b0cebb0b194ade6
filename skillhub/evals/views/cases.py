"""A skill's cases, and writing them."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.core.errors import Conflict
from skillhub.core.forms import errors_shown_in
from skillhub.core.text import storable
from skillhub.core.undo import offer_undo, refusal_shown
from skillhub.evals import access, actions, editing, grading
from skillhub.evals.forms import ROW_KINDS, CaseForm, MessagesForm, RunForm
from skillhub.library import access as library
from skillhub.library import drafts
from skillhub.library.models import Draft, Skill, SkillVersion
from skillhub.library.subscriptions import as_used
from skillhub.skillformat import MAX_SKILL_BYTES
from skillhub.skillformat.cases.reading import Suite
from skillhub.skillformat.cases.shapes import case_from

RUNS_SHOWN = 10
REMOVED = "removed_case"  # In the session, for Undo.


def _draft(request: UserRequest, draft_id: UUID) -> Draft:
    return drafts.refresh(get_object_or_404(library.own_drafts(request.user), pk=draft_id))


def of_skill(request: UserRequest, skill_id: int) -> HttpResponse:
    skill = get_object_or_404(access.testable_skills(request.user), pk=skill_id)
    if skill.owner_id:
        return redirect("evals:draft", drafts.open_skill(skill, request.user).pk)
    (skill,) = as_used([skill], request.user)
    return _cases_page(request, skill.version, skill, request.POST or None)


def of_draft(request: UserRequest, draft_id: UUID) -> HttpResponse:
    draft = _draft(request, draft_id)
    return _cases_page(request, draft, draft.skill, request.POST or None)


def _cases_page(
    request: UserRequest, shown: Draft | SkillVersion, skill: Skill | None, to_run: Any, **more: Any
) -> HttpResponse:
    form, draft = RunForm(to_run, shown, skill), shown if isinstance(shown, Draft) else None
    if form.is_valid():
        with errors_shown_in(form):
            return redirect(actions.start(actor=request.user, **form.choices).path)
    try:
        suite, unreadable = actions.read(shown)[1], ""
    except ValidationError as error:
        suite, unreadable = Suite(), error.messages[0]
    here = (Q(skill=skill) if skill else Q()) | (Q(draft=draft) if draft else Q())
    full = [each for each in suite.entries if each.case.needs_model or each.case.expects_nothing]
    keys = {each.key for each in full}
    context = {
        "draft": draft,
        "skill": skill,
        "name": draft.title if draft else skill and skill.name,
        "form": form,
        "messages_form": MessagesForm(),
        "suite": suite,
        "unreadable": unreadable,
        "full": [(each, list(map(grading.in_words, each.case.checks))) for each in full],
        "triggers": [each for each in suite.entries if each.key not in keys],
        "runs": access.own_runs(request.user).filter(here).prefetch_related("sides")[:RUNS_SHOWN],
    }
    return render(request, "evals/cases.html", context | more)


def form_context(form: CaseForm, tools: tuple[str, ...]) -> dict[str, Any]:
    kinds = {name: list(choices.items()) for name, choices in ROW_KINDS.items()}
    has_more = any(form[name].value() for name in ("name", "expected_output", "now", "time_zone", "attached"))
    return {"form": form, "kinds": kinds, "tools": tools, "has_more": has_more}


def write(request: UserRequest, draft_id: UUID) -> HttpResponse:
    draft, key = _draft(request, draft_id), request.GET.get("case", "")
    with refusal_shown(request):
        file, suite = actions.read(draft)
        entry = suite.find(key)
        if key and not entry and request.method != "POST":
            raise Http404
        form = CaseForm(request.POST or None, entry.case.written() if entry else {"should_trigger": True})
        if form.is_valid():
            with errors_shown_in(form):
                if entry and entry.path:
                    editing.replace(draft, key, form.case)
                else:  # Also one that was removed meanwhile, so that nothing typed is lost.
                    editing.add(draft, [form.case])
                return redirect("evals:draft", draft.pk)
        return render(request, "evals/case.html", form_context(form, file.granted_tools) | {"draft": draft, "key": key})
    return redirect("evals:draft", draft.pk)


@require_POST
def add_messages(request: UserRequest, draft_id: UUID) -> HttpResponse:
    draft, form = _draft(request, draft_id), MessagesForm(request.POST)
    if form.is_valid():
        with errors_shown_in(form):
            editing.add(draft, form.cases)
            return redirect(reverse("evals:draft", args=[draft.pk]) + "#triggering")
    return _cases_page(request, draft, draft.skill, None, messages_form=form)


@require_POST
def remove(request: UserRequest, draft_id: UUID) -> HttpResponse:
    draft = _draft(request, draft_id)
    try:
        case = editing.remove(draft, request.POST.get("case", ""))
    except Conflict as conflict:
        messages.error(request, str(conflict))
    else:
        request.session[REMOVED] = [str(draft.pk), case.written()]
        offer_undo(request, _("Removed the case."), reverse("evals:put-back", args=[draft.pk]))
    return redirect("evals:draft", draft.pk)


@require_POST
def put_back(request: UserRequest, draft_id: UUID) -> HttpResponse:
    draft = _draft(request, draft_id)
    with refusal_shown(request):
        removed_from, written = request.session.get(REMOVED, ("", {}))
        if removed_from != str(draft.pk):
            raise ValidationError(_("That case can no longer be put back."))
        editing.add(draft, [case_from(written)])
        del request.session[REMOVED]
    return redirect("evals:draft", draft.pk)


@require_POST
def take_in(request: UserRequest, draft_id: UUID) -> HttpResponse:
    draft = _draft(request, draft_id)
    with refusal_shown(request):
        if not (upload := request.FILES.get("file")):
            raise ValidationError(_("Choose an evals.json or a trigger set."))
        count = editing.take_in(draft, storable(upload.name or ""), upload.read(MAX_SKILL_BYTES + 1))
        added = ngettext("Added %(count)d case.", "Added %(count)d cases.", count) % {"count": count}
        messages.success(request, added if count else _("The skill has all of these cases already."))
    return redirect("evals:draft", draft.pk)


@require_POST
def save(request: UserRequest, draft_id: UUID) -> HttpResponse:
    draft = _draft(request, draft_id)
    if draft.skill and draft.skill.team_id:
        return redirect("sharing:propose-draft", draft.pk)
    try:
        with refusal_shown(request):
            number = drafts.save(draft, actor=request.user).based_on
            messages.success(request, _("Saved as version %(number)d.") % {"number": number})
    except Conflict:  # The editor shows both.
        return redirect("studio:editor", draft.pk)
    return redirect("evals:draft", draft.pk)
