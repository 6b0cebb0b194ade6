"""Why a message got its skills, and putting that right."""

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.chat import access, actions
from skillhub.chat.models import Turn
from skillhub.chat.setup import Setup
from skillhub.core.text import whole_number
from skillhub.library import access as library
from skillhub.library import embedding, examples, matches
from skillhub.library.models import Skill
from skillhub.library.search import matching
from skillhub.library.subscriptions import as_used

CHOICES = 6


def _turn(request: UserRequest, turn_id: int) -> Turn:
    return get_object_or_404(access.own_turns(request.user), pk=turn_id)


def why(request: UserRequest, turn_id: int) -> HttpResponse:
    turn = _turn(request, turn_id)
    active = {each["id"]: _("Active") for each in turn.skills if each["id"]}
    rows = matches.rows(request.user, turn.scores, active, turn.runners_up)
    return render(request, "chat/routing.html#why", {"rows": rows, "embedding": embedding.model().status()})


def choose(request: UserRequest, turn_id: int) -> HttpResponse:
    turn = _turn(request, turn_id)
    if request.method == "POST":
        pk = whole_number(request.POST.get("skill"))
        actions.retry_with(turn, get_object_or_404(library.visible_skills(request.user), pk=pk) if pk else None)
        return HttpResponse(status=204)
    if "close" in request.GET:
        return HttpResponse()
    context = {
        "turn": turn,
        "choices": _choices(turn, request.GET.get("q", "").strip()),
        "is_last": not turn.chat.turns.filter(replaced=False, pk__gt=turn.pk).exists(),
    }
    return render(request, "chat/routing.html#" + ("choices" if "q" in request.GET else "picker"), context)


def _choices(turn: Turn, query: str) -> list[Skill]:
    """Those that came closest, until the user types."""
    user, resolved = turn.chat.owner, Setup(turn.chat).resolved
    taken = [each["id"] for each in turn.skills if each["id"]] if len(turn.skills) == 1 else []
    skills = (
        library.usable_skills(user, resolved.on).filter(user_invocable=True).exclude(pk__in=[*resolved.off, *taken])
    )
    if query:
        return as_used(matching(skills, query, bodies=False)[:CHOICES], user)
    ranked = [pk for pk, _score in turn.scores]
    near = sorted(skills.filter(pk__in=ranked), key=lambda skill: ranked.index(skill.pk))
    return as_used([*near, *skills.exclude(pk__in=ranked)[:CHOICES]][:CHOICES], user)


@require_POST
def save_example(request: UserRequest, turn_id: int) -> HttpResponse:
    turn = _turn(request, turn_id)
    if not (skill := library.visible_skills(request.user).filter(pk=turn.chosen or 0).first()):
        raise ValidationError(_("Choose the right skill for this message first."))
    examples.teach(skill, request.POST.get("example", turn.text), actor=request.user)
    return render(request, "chat/routing.html#saved", {"skill": skill})
