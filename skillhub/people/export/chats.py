"""Each chat twice: whole as JSON, and as Markdown to read."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Literal

from django.db.models import Count
from django.http import StreamingHttpResponse

from skillhub.accounts.models import User
from skillhub.audit.log import record
from skillhub.chat import transcript
from skillhub.chat.models import Chat, Turn
from skillhub.core.downloads import streamed
from skillhub.files.paths import name_from
from skillhub.people.batches import ids_of
from skillhub.people.export.archive import Entry, json_list, json_of
from skillhub.people.export.records import columns_of

Format = Literal["markdown", "json"]
TURNS_AT_ONCE = 20
CHAT = "id title model_name project_id agent_id no_agent tools pinned skills_off used_at deleted_at"
TURN = "text attachments skills outcome error replaced created_at"
CALL = "tool arguments edited state result created_at decided_at ended_at"


def chats(user: User) -> Iterator[Entry]:
    for group in _groups(user):
        is_short = group[0].length <= TURNS_AT_ONCE
        held = transcript.entries(Turn.objects.filter(chat__in=group)) if is_short else []
        for chat in group:
            path = f"{'deleted/' if chat.deleted_at else ''}chats/{_name(chat, chat.pk.hex)}"
            own = [entry for entry in held if entry.turn.chat_id == chat.pk]
            yield f"{path}.json", _as_json(chat, own if is_short else _entries(chat))
            yield f"{path}.md", _as_markdown(chat, own if is_short else _entries(chat), with_replaced=True)


def _groups(user: User) -> Iterator[list[Any]]:
    """Chats whose turns are few enough to be read together, or one long chat."""
    group: list[Any] = []
    for ids in ids_of(Chat.objects.filter(owner=user), 100):
        for chat in Chat.objects.filter(pk__in=ids).annotate(length=Count("turns")).order_by("pk"):
            if group and sum(each.length or 1 for each in (*group, chat)) > TURNS_AT_ONCE:
                yield group
                group = []
            group.append(chat)
    if group:
        yield group


def download(chat: Chat, form: Format) -> StreamingHttpResponse:
    """The Markdown is the chat as its page shows it. The JSON also has the messages that were replaced."""
    record(chat.owner, "chat.exported", outcome=form)
    if form == "json":
        return streamed(_joined(_as_json(chat, _entries(chat))), f"{_name(chat)}.json", "application/json")
    return streamed(
        _joined(_as_markdown(chat, _entries(chat), with_replaced=False)),
        f"{_name(chat)}.md",
        "text/markdown; charset=utf-8",
    )


def _joined(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Each piece that is sent costs a trip to a thread, which takes longer than writing a turn."""
    while some := list(islice(pieces, TURNS_AT_ONCE)):
        yield b"".join(some)


def _name(chat: Chat, ending: str = "") -> str:
    title = re.sub(r'[<>:"|?*]', "", chat.title)[:40]  # Windows refuses these in a name.
    return name_from(f"{chat.used_at:%Y-%m-%d} {title} {ending}", ".json").removesuffix(".json")


def _entries(chat: Chat) -> Iterator[transcript.Entry]:
    for ids in ids_of(chat.turns.all(), TURNS_AT_ONCE):
        yield from transcript.entries(chat.turns.filter(pk__in=ids))


def _as_json(chat: Chat, entries: Iterable[transcript.Entry]) -> Iterator[bytes]:
    yield b'{"chat": ' + json_of(columns_of(chat, CHAT)) + b',\n"turns": '
    yield from json_list(map(_turn, entries))
    yield b"}\n"


def _turn(entry: transcript.Entry) -> dict[str, Any]:
    replies = [
        columns_of(step, "text reasoning") | {"calls": [columns_of(call, CALL) for call in calls]}
        for step, calls in entry.steps
    ]
    return columns_of(entry.turn, TURN) | {"replies": replies}


def _as_markdown(chat: Chat, entries: Iterable[transcript.Entry], *, with_replaced: bool) -> Iterator[bytes]:
    yield f"# {chat.title or 'Untitled'}\n\n".encode()
    for entry in entries:
        if with_replaced or not entry.turn.replaced:
            yield "".join(f"{block}\n\n" for block in _blocks(entry)).encode()


def _blocks(entry: transcript.Entry) -> Iterator[str]:
    turn = entry.turn
    yield f"## You, {turn.created_at:%Y-%m-%d %H:%M} UTC{' (replaced later)' * turn.replaced}"
    yield turn.text
    yield from (f"Attached: {each['name']}" for each in turn.attachments)
    yield "## Assistant"
    for step, calls in entry.steps:
        yield from filter(None, [step.text])
        for call in calls:
            yield f"Tool call: {call.state_in_words}"
            yield _fenced(f"{call.tool} {json_of(call.arguments).decode()}\n\n{call.result}".strip())
    yield from filter(None, [turn.error])


def _fenced(text: str) -> str:
    """Strangers wrote some results, so nothing in one may close its block."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
