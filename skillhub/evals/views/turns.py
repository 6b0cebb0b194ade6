"""From a chat's turn to a case."""

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from skillhub.accounts.access import UserRequest
from skillhub.accounts.models import User
from skillhub.chat.access import own_turns
from skillhub.chat.models import Turn
from skillhub.core.forms import errors_shown_in
from skillhub.evals import access, editing, from_chat
from skillhub.evals.forms import CaseForm
from skillhub.evals.views.cases import form_context
from skillhub.library import access as library
from skillhub.library import drafts
from skillhub.library.files import StoredFiles
from skillhub.library.models import Draft, Skill
from skillhub.library.subscriptions import as_used
from skillhub.skillformat.cases.shapes import Case

OWN_SKILLS_OFFERED = 200


def _homes(turn: Turn, user: User) -> list[Skill]:
    """The turn's skills first, then those that the user may have wanted it to trigger."""
    active = [each["id"] for each in turn.skills if each["id"]]
    near = access.testable_skills(user).filter(Q(pk__in=active) | Q(pk__in=turn.runners_up))
    own = library.own_skills(user).order_by("-current")[:OWN_SKILLS_OFFERED]
    found = {skill.pk: skill for skill in [*near, *own]}
    return [found[pk] for pk in dict.fromkeys([*active, *turn.runners_up, *found]) if pk in found]


def _label(skill: Skill) -> str:
    if skill.owner_id:
        return skill.name
    return _("%(name)s (as a draft of your own copy)") % {"name": skill.name}


def make_case(request: UserRequest, turn_id: int) -> HttpResponse:
    turn = get_object_or_404(own_turns(request.user).select_related("chat__owner", "chat__draft"), pk=turn_id)
    trial, form = turn.chat.draft, CaseForm(request.POST or None, from_chat.case_of(turn))
    homes = {} if trial else {str(skill.pk): skill for skill in _homes(turn, request.user)}
    if not trial:
        choices = [(pk, _label(skill)) for pk, skill in homes.items()]
        form.fields["home"] = forms.ChoiceField(label=_("Add it to"), choices=choices)
    if form.is_valid():
        with errors_shown_in(form):
            draft = _add(form.case, trial or homes[form.cleaned_data["home"]], request.user)
            messages.success(request, _("Added the case."))
            return redirect("evals:draft", draft.pk)
    context = {"turn": turn, "draft": trial, "has_no_home": not (trial or homes)}
    tools = tuple(dict.fromkeys(row["tool"] for row in form.rows["tool_results"]))
    return render(request, "evals/case.html", form_context(form, tools) | context)


@transaction.atomic
def _add(case: Case, home: Draft | Skill, user: User) -> Draft:
    """A skill of one's own is saved at once, unless that would also save other changes."""
    if isinstance(home, Draft):
        draft = home
    elif home.owner_id:
        draft = drafts.open_skill(home, user)
    else:
        (home,) = as_used([home], user)
        draft = drafts.start(user, home.version.text, StoredFiles(home.version))
        if home.team_id:  # Saved, it is a fork: it has the team's tools, and can be proposed.
            Draft.objects.filter(pk=draft.pk).update(upstream=home.version)
    is_clean = isinstance(home, Skill) and home.owner_id and not draft.changed
    editing.add(draft, [case])
    return drafts.save(draft, actor=user) if is_clean else draft
