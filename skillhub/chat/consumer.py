"""The chat page's socket. It shows what the rows say, and the text of the answer being written."""

import logging
from typing import Any, Literal
from uuid import UUID

import pydantic
from django.core.exceptions import ValidationError
from django.db import DatabaseError
from django.utils.translation import gettext

from skillhub.accounts.locale import follow_browser, speaking_to
from skillhub.accounts.models import User
from skillhub.chat import access, actions, pages, reads
from skillhub.chat.changes import RUNNERS, watchers
from skillhub.chat.models import Chat, Turn
from skillhub.chat.setup import tools_are_on
from skillhub.connectors.access import chat_models
from skillhub.connectors.models import ChatModel
from skillhub.core import hints, outages
from skillhub.core.database import in_database
from skillhub.core.errors import Conflict
from skillhub.core.live_markdown import LiveMarkdown
from skillhub.library.access import visible_agents
from skillhub.metering.limits import require_tokens
from skillhub.webapp.consumer import Hint, PageConsumer

log = logging.getLogger(__name__)


class Request(pydantic.BaseModel):
    """The page's settings travel with each message, so that what the user sees is what applies."""

    action: Literal["send", "configure"]
    id: UUID
    text: str = ""
    files: list[UUID] = []
    tools: bool | None = None  # Unless it differs from what the chat has, it overrides nothing.
    model: int | None = None
    time_zone: str = ""
    # For a chat's first message.
    project: int | None = None
    agent: int | None = None


def carry_out(request: Request, chat_id: UUID, user: User) -> None:
    with speaking_to(user):
        _carry_out(request, chat_id, user)


def _carry_out(request: Request, chat_id: UUID, user: User) -> None:
    chat = reads.chat(chat_id)
    if chat and (chat.owner_id != user.pk or chat.deleted_at):
        raise Conflict(gettext("This chat was deleted."))
    switched = chat and request.tools not in (None, tools_are_on(chat))
    if not chat or switched or request.model not in (None, 0, chat.model_id):
        model = chat_models().filter(pk=request.model).first() if request.model else None
        if request.model and not model:
            raise Conflict(gettext("That model was removed. Reload the page and choose another."))
        if chat:
            chat = actions.configure(chat, tools=request.tools if switched else chat.tools, model=model or chat.model)
        elif request.action == "send":
            actions.checked_message(request.text, has_files=bool(request.files))
            require_tokens(user)  # Or an empty chat would be left behind.
            chat = _begin_chat(request, chat_id, user, model)
    if chat and request.action == "send":
        follow_browser(user, time_zone=request.time_zone)  # A tab can stay open over a journey.
        chat.owner = user
        actions.send_message(chat, request.text, files=request.files, request_id=request.id)


def _begin_chat(request: Request, chat_id: UUID, user: User, model: ChatModel | None) -> Chat:
    project = access.own_projects(user).filter(pk=request.project).first() if request.project else None
    agent = visible_agents(user).filter(pk=request.agent).first() if request.agent else None
    if (request.project and not project) or (request.agent and not agent):
        raise Conflict(gettext("This chat's project or agent is no longer available. Start a new chat."))
    tools = None if request.tools == tools_are_on(Chat(project=project)) else request.tools
    return actions.create_chat(actor=user, chat_id=chat_id, tools=tools, model=model, project=project, agent=agent)


class ChatConsumer(PageConsumer):
    live: LiveMarkdown | None = None
    live_step = (0, 0)  # The newest (turn, step) that the page has been told of.

    async def connect(self) -> None:
        scope: Any = self.scope
        self.chat_id: UUID = scope["url_route"]["kwargs"]["chat_id"]
        user = await self._signed_in()
        if not user or await in_database(Chat.objects.filter(pk=self.chat_id).exclude(owner=user).exists):
            await self.close()
            return
        self.user_id = user.pk
        self.revision = self._given("revision") or 0
        await self._open(user, watchers(user.pk, self.chat_id))
        await self._catch_up(arriving=True)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        with speaking_to(self.reader):
            await self._answer(text_data or bytes_data or "")

    async def _answer(self, frame: str | bytes) -> None:
        request, too_often = None, await self._count_frame()
        try:
            request = Request.model_validate_json(frame)
            if too_often:
                raise Conflict(too_often)
            await in_database(carry_out, request, self.chat_id, await self._user())
            error = ""
        except pydantic.ValidationError:
            error = gettext("The server could not read this request. Reload the page.")
        except ValidationError as refusal:
            error = " ".join(refusal.messages)
        except Conflict as conflict:
            error = str(conflict)
        except DatabaseError as failure:
            log.exception("A message could not be saved")
            error = outages.cause(failure) or gettext(
                "The message could not be saved, because the database failed. Try again."
            )
        await self._send({"type": "reply", "id": request and request.id, "error": error})

    async def check(self, _: Hint) -> None:
        await self._user()
        await self._catch_up()
        await self._send({"type": "alive"})

    async def changed(self, hint: Hint) -> None:
        if hint["revision"] > self.revision:
            await self._catch_up()

    async def text(self, hint: Hint) -> None:
        step = hint["turn"], hint["step"]
        if step > self.live_step:
            await self._catch_up()
        if step == self.live_step and self.live:
            if not hint["text"]:
                await self._send({"type": "thinking"})
            elif hint["at"] > self.live.length:
                await self._ask_for_whole_text()
            else:
                await self._show(self.live, hint["text"][self.live.length - hint["at"] :])

    async def _catch_up(self, *, arriving: bool = False) -> None:
        if not (update := await in_database(pages.update_since, self.revision, self.chat_id, self.user_id, arriving)):
            return
        self.revision = update.frame["revision"]
        await self._send(update.frame)
        for turn in update.turns:
            await self._follow(turn)
        if arriving and self.live:
            await self._ask_for_whole_text()

    async def _follow(self, turn: Turn) -> None:
        step = turn.pk, turn.step
        if step > self.live_step or (step == self.live_step and not turn.writing):
            self.live_step, self.live = step, LiveMarkdown() if turn.writing else None
            if self.live:
                await self._show(self.live, turn.draft)

    async def _ask_for_whole_text(self) -> None:
        await hints.send(RUNNERS, {"type": "resend", "turn": self.live_step[0]})

    async def _show(self, live: LiveMarkdown, text: str) -> None:
        if text:
            first = not live.length
            done, tail, plain = live.feed(text)
            await self._send({"type": "text", "first": first, "done": done, "tail": tail, "text": plain})
