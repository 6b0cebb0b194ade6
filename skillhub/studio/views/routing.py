"""The editor's Routing tab."""

from uuid import UUID

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.chat.access import own_chats
from skillhub.chat.actions import model_of
from skillhub.chat.models import Chat
from skillhub.library import access, drafts, embedding, matches
from skillhub.library.routing import route_for
from skillhub.providers import ProviderError
from skillhub.skillformat import SkillFileError
from skillhub.studio import suggestions
from skillhub.studio.collisions import as_card


@require_POST
def try_message(request: UserRequest, draft_id: UUID) -> HttpResponse:
    draft = get_object_or_404(access.own_drafts(request.user), pk=draft_id)
    if not (text := request.POST.get("only", "").strip()[: matches.MAX_TRIED]):
        return HttpResponse()
    try:
        file = drafts.read(draft)
    except SkillFileError:
        return render(request, "studio/routing.html#outcome", {"is_unreadable": True})
    card, replaced = as_card(file, draft, request.user)
    routing = route_for(request.user, text, without=replaced, with_cards=[card] if file.model_invocable else [])
    context = {
        "rows": matches.rows_of(request.user, routing, {card.id: _("This draft")}),
        "routing": routing,
        "file": file,
        "is_picked": card.id in routing.active,
        "can_add": text not in file.examples,
        "embedding": embedding.model().status(),
    }
    return render(request, "studio/routing.html#outcome", {**context, "draft": draft})


@require_POST
def suggest(request: UserRequest, draft_id: UUID) -> HttpResponse:
    draft, error = get_object_or_404(access.own_drafts(request.user), pk=draft_id), ""
    try:
        file = drafts.read(draft)
    except SkillFileError:
        raise ValidationError(_("Give the skill a name and a description first.")) from None
    found = suggestions.new_among(suggestions.from_chats(draft, request.user), file)
    try:
        model = model_of(own_chats(request.user).filter(draft=draft).first() or Chat())
        found += suggestions.new_among(suggestions.from_model(file, model, request.user), file)
    except ProviderError as failure:
        error = str(failure)
    context = {"draft": draft, "suggested": list(dict.fromkeys(found)), "error": error, "asked": True}
    return render(request, "studio/routing.html#suggestions", context)
