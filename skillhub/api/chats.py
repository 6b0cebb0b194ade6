"""Chats and their calls."""

from http import HTTPStatus
from typing import Any, Literal
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Body, Field, Router, Schema, Status

from skillhub.api.root import ApiRequest
from skillhub.api.shapes import Exact, Id
from skillhub.chat import access, actions, decisions, permissions, transcript
from skillhub.chat.models import UNANSWERED, CallState, Chat, ToolCall, Wait
from skillhub.connectors.access import chat_models
from skillhub.library.access import visible_agents, visible_skills

router = Router(tags=["Chats"])


class NewChat(Exact):
    tools: bool | None = Field(default=None, description="By default as in the project, or else on.")
    project: Id | None = None
    agent: Id | Literal["none"] | None = Field(default=None, description="By default the project's.")
    skills: list[int] = Field(default_factory=list, max_length=actions.MAX_PINNED, description="Skills to pin.")
    model: int | None = Field(
        default=None, description="An id from `GET models`. By default the agent's, or else the first."
    )


class Created(Schema):
    id: UUID


class NewMessage(Exact):
    text: str
    model: int | None = Field(default=None, description="Moves the chat to this model.")


class Progress(Schema):
    status: transcript.Status


class Message(Schema):
    role: Literal["user", "assistant"]
    text: str


class Call(Schema):
    id: UUID
    tool: str
    arguments: dict[str, Any]
    state: CallState
    waits_for: Wait | None = Field(description="What a pending call needs from the user.")
    result: str | None = Field(description="Null until the call has ended.")


class ActiveSkill(Schema):
    id: int
    name: str
    reason: str


class Transcript(Progress):
    error: str = Field(description="Why the status is `failed`.")
    skills: list[ActiveSkill] = Field(description="Those active for the last message.")
    messages: list[Message]
    calls: list[Call]


class Decision(Exact):
    approve: bool
    arguments: dict[str, Any] | None = Field(None, description="Replaces all of the model's arguments.")
    always: permissions.Scope | None = Field(None, description="Always allow this tool, for the chat or the skill.")
    answer: str | None = Field(None, description="For a call that waits for an answer.")
    reply: dict[str, Any] | None = Field(None, description="For a call that waits for the browser: what it would send.")


class Model(Schema):
    id: int
    name: str


def _chat(request: ApiRequest, chat_id: UUID) -> Chat:
    return get_object_or_404(access.own_chats(request.auth), pk=chat_id)


def _call(call: ToolCall) -> dict[str, Any]:
    return {
        **{name: getattr(call, name) for name in ("id", "tool", "arguments", "state")},
        "waits_for": call.waits_for if call.state == CallState.PENDING else None,
        "result": None if call.state in UNANSWERED else call.result,
    }


@router.get("models", response=list[Model])
def list_models(request: ApiRequest) -> Any:
    return [{"id": model.pk, "name": str(model)} for model in chat_models()]


@router.post("chats", response=Created)
def create_chat(request: ApiRequest, body: Body[NewChat] = NewChat()) -> Any:  # noqa: B008
    pinned = [get_object_or_404(visible_skills(request.auth), pk=pk) for pk in dict.fromkeys(body.skills)]
    model = None if body.model is None else get_object_or_404(chat_models(), pk=body.model)
    project = get_object_or_404(access.own_projects(request.auth), pk=body.project) if body.project else None
    agent = get_object_or_404(visible_agents(request.auth), pk=body.agent) if isinstance(body.agent, int) else None
    return actions.create_chat(
        actor=request.auth,
        tools=body.tools,
        model=model,
        pinned=pinned,
        project=project,
        agent=agent,
        no_agent=body.agent == "none",
    )


@router.post("chats/{uuid:chat_id}/messages", response={HTTPStatus.ACCEPTED.value: Progress})
def send_message(request: ApiRequest, chat_id: UUID, body: NewMessage) -> Any:
    """409 while the last message is still being answered. Calls that wait for a decision are denied."""
    chat = _chat(request, chat_id)
    if body.model is not None:
        actions.configure(chat, tools=chat.tools, model=get_object_or_404(chat_models(), pk=body.model))
    actions.send_message(chat, body.text)
    return Status(HTTPStatus.ACCEPTED.value, {"status": "running"})


@router.get("chats/{uuid:chat_id}", response=Transcript)
def read_chat(request: ApiRequest, chat_id: UUID) -> Any:
    entries = transcript.entries(_chat(request, chat_id).turns.filter(replaced=False))
    messages = []
    for entry in entries:
        answers = [*(step.text for step, _ in entry.steps), entry.turn.draft]
        messages.append({"role": "user", "text": entry.turn.text})
        messages += [{"role": "assistant", "text": text} for text in answers if text]
    last = entries[-1] if entries else None
    return {
        "status": last.status if last else "idle",
        "error": last.turn.error if last else "",
        "skills": last.turn.skills if last else [],
        "messages": messages,
        "calls": [_call(call) for entry in entries for call in entry.calls],
    }


@router.post("chats/{uuid:chat_id}/stop", response={HTTPStatus.ACCEPTED.value: None})
def stop(request: ApiRequest, chat_id: UUID) -> Any:
    actions.stop(_chat(request, chat_id))
    return Status(HTTPStatus.ACCEPTED.value, None)


@router.post("calls/{uuid:call_id}/decision", response=Call)
def decide(request: ApiRequest, call_id: UUID, body: Decision) -> Any:
    """409 if the call was already decided."""
    call = get_object_or_404(access.own_calls(request.auth), pk=call_id)
    if not body.approve:
        decisions.deny_call(call)
    elif body.reply is not None:
        decisions.take_reply(call, body.reply)
    elif body.answer is not None:
        decisions.answer_question(call, body.answer)
    else:
        decisions.approve_call(call, body.arguments, body.always)
    call.refresh_from_db()
    return _call(call)
