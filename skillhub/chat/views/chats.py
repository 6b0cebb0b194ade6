"""The chat page, and what is done to a chat as a whole."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.accounts.models import User
from skillhub.chat import access, actions, decisions, transcript
from skillhub.chat.models import CallState, Chat, ToolCall, Turn, TurnState, Wait
from skillhub.chat.setup import Setup
from skillhub.chat.starters import offers, starters
from skillhub.chat.views.settings import chosen_agent, chosen_project
from skillhub.connectors.access import chat_models
from skillhub.core.text import whole_number
from skillhub.core.undo import offer_undo
from skillhub.library import access as library
from skillhub.library.models import Skill
from skillhub.library.search import matching
from skillhub.library.subscriptions import as_used

TURNS_A_PAGE = 25


def _turns(chat: Chat, before: int = 0) -> dict[str, Any]:
    turns = Turn.objects.filter(Q(pk__lt=before) if before else Q(), chat=chat, replaced=False)
    newest = list(turns.order_by("-pk")[: TURNS_A_PAGE + 1])
    entries = transcript.entries(reversed(newest[:TURNS_A_PAGE]))
    return {"chat": chat, "entries": entries, "has_earlier": len(newest) > TURNS_A_PAGE}


def _pins(chat: Chat, request: UserRequest) -> dict[str, Any]:
    return {
        "chat": chat,
        "pins": as_used(library.visible_skills(request.user).filter(pk__in=chat.pinned), request.user),
    }


def _with_commands(skills: Iterable[Skill], user: User) -> list[tuple[Skill, str]]:
    used = as_used(skills, user)
    commands = library.commands(user, {skill.pk: skill.slug for skill in used})
    return [(skill, commands[skill.pk]) for skill in used]


def page_context(chat: Chat, request: UserRequest) -> dict[str, Any]:
    turns = _turns(chat)
    return {
        "models": chat_models(),
        **turns,
        **_pins(chat, request),
        **_setup(Setup(chat), chat, request, turns["entries"]),
    }


def _setup(setup: Setup, chat: Chat, request: UserRequest, entries: list[transcript.Entry]) -> dict[str, Any]:
    if entries or chat.draft_id:
        return {"setup": setup}
    found = starters(setup, request.user)
    return {"setup": setup, "starters": found, "offers": [] if found else offers(setup, request.user)}


def _stretch(chat: Chat, first: int, before: int) -> dict[str, Any]:
    """A page of turns from one that a search found. Any between it and those from `before` on are left for a click."""
    turns = list(Turn.objects.filter(chat=chat, replaced=False, pk__gte=first, pk__lt=before)[: TURNS_A_PAGE + 1])
    gap = turns[TURNS_A_PAGE].pk if len(turns) > TURNS_A_PAGE else None
    return {"chat": chat, "stretch": transcript.entries(turns[:TURNS_A_PAGE]), "gap": gap, "before": before}


def new(request: UserRequest) -> HttpResponse:
    """The chat is saved with its first message."""
    models = list(chat_models())
    if not models and request.user.is_admin:
        return redirect("manage:models")
    agent = chosen_agent(request)
    chat = Chat(owner=request.user, project=chosen_project(request), agent=agent)
    setup = Setup(chat, agent)
    actions.take_agents_model(chat, setup.agent)
    context = {"chat": chat, "is_new": True, "models": models, **_setup(setup, chat, request, [])}
    return render(request, "chat/chat.html", context)


def show(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = get_object_or_404(access.own_chats(request.user), pk=chat_id)
    before, sought = (whole_number(request.GET.get(name)) for name in ("before", "turn"))
    if before and sought:
        return render(request, "chat/chat.html#stretch", _stretch(chat, sought, before))
    if before:
        return render(request, "chat/chat.html#turns", _turns(chat, before))
    # An administrator may have set the service up since the card was made.
    for call in ToolCall.objects.filter(
        turn__chat=chat, turn__state=TurnState.WAITING, waits_for=Wait.CONNECTION, state=CallState.PENDING
    ):
        decisions.look_again(call)
    context = page_context(chat, request)
    if sought and context["has_earlier"] and sought < (shown := context["entries"][0].turn.pk):
        context |= _stretch(chat, sought, shown)
        context["has_earlier"] = chat.turns.filter(pk__lt=sought, replaced=False).exists()
        context["earliest"] = sought
    return render(request, "chat/chat.html", context)


def chat_list(request: UserRequest) -> HttpResponse:
    return render(
        request,
        "chat/list.html",
        {"skip": whole_number(request.GET.get("skip")) or 0, "current": request.GET.get("current")},
    )


def _setup_named(request: UserRequest) -> Setup:
    """That of the chat that the request names, or else of the one that its page is about to begin."""
    with suppress(ValueError, Chat.DoesNotExist):
        return Setup(access.own_chats(request.user).get(pk=UUID(request.GET.get("chat", ""))))
    agent = chosen_agent(request)
    return Setup(Chat(owner=request.user, project=chosen_project(request), agent=agent), agent)


def suggestions(request: UserRequest) -> HttpResponse:
    """For the menu that `/` opens."""
    typed = request.GET.get("q", "")
    setup = _setup_named(request)
    if setup.resolved.agent.value:
        skills = library.within_reach(request.user).filter(pk__in=setup.resolved.on)
    else:
        skills = library.usable_skills(request.user, setup.resolved.on).exclude(pk__in=setup.resolved.off)
    skills = skills.filter(user_invocable=True)
    found = _with_commands(matching(skills, typed, bodies=False)[:8], request.user)
    return render(request, "chat/chat.html#suggestions", {"suggestions": found})


def link_offer(request: UserRequest) -> HttpResponse:
    """For when the message box holds a link."""
    skill = library.by_command(request.user, "web-research")
    return render(request, "chat/chat.html#link_offer", {"skill": skill})


@require_POST
def pin(request: UserRequest, chat_id: UUID, skill_id: int) -> HttpResponse:
    chat = get_object_or_404(access.own_chats(request.user), pk=chat_id)
    skill = get_object_or_404(library.visible_skills(request.user), pk=skill_id)
    chat = actions.set_pinned(chat, skill, "pinned" in request.POST)
    return render(request, "chat/chat.html#pins", _pins(chat, request))


@require_POST
def rename(request: UserRequest, chat_id: UUID) -> HttpResponse:
    actions.rename(get_object_or_404(access.own_chats(request.user), pk=chat_id), request.POST.get("title", ""))
    return HttpResponse(status=204)


@require_POST
def stop(request: UserRequest, chat_id: UUID) -> HttpResponse:
    actions.stop(get_object_or_404(access.own_chats(request.user), pk=chat_id))
    return HttpResponse(status=204)


@require_POST
def delete(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = get_object_or_404(access.own_chats(request.user), pk=chat_id)
    actions.delete_chat(chat)
    offer_undo(
        request,
        _("Deleted “%(title)s”.") % {"title": chat.title or _("New chat")},
        reverse("chat:restore", args=[chat.pk]),
    )
    return redirect("chat:new")


@require_POST
def restore(request: UserRequest, chat_id: UUID) -> HttpResponse:
    actions.restore_chat(get_object_or_404(access.deleted_chats(request.user), pk=chat_id))
    return redirect("chat:show", chat_id)
