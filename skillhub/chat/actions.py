"""What a user can do to a chat."""

from collections.abc import Collection, Sequence
from uuid import UUID, uuid4

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.accounts.models import User
from skillhub.audit import usage
from skillhub.chat import capacity, indexing, observing, privacy, reads, states
from skillhub.chat.activation import Foresight, activate, foresee
from skillhub.chat.changes import after, ask_to_run, ask_to_stop, changing, update_turn
from skillhub.chat.models import CallState, Chat, Outcome, Passage, Project, Turn, TurnState
from skillhub.chat.setup import Setup, outline
from skillhub.connectors.models import ChatModel
from skillhub.core.errors import Conflict
from skillhub.core.prepared import insert, prepared_first
from skillhub.core.text import storable, storable_line, with_unix_lines
from skillhub.core.undo import UNDO_PERIOD
from skillhub.engine.schema import Json
from skillhub.files import attachments
from skillhub.library import agents
from skillhub.library.models import Draft, Skill
from skillhub.library.subscriptions import subscribe
from skillhub.metering.limits import require_tokens

MAX_MESSAGE, MAX_PINNED = 200_000, 20
BUSY = gettext_noop("The last message is still being answered. Wait for it, or stop it first.")


def create_chat(
    *,
    actor: User,
    chat_id: UUID | None = None,
    tools: bool | None = None,
    model: ChatModel | None = None,
    pinned: Collection[Skill] = (),
    draft: Draft | None = None,
    agent: Skill | None = None,
    no_agent: bool = False,
    project: Project | None = None,
) -> Chat:
    """What is left out is inherited from the project. The caller has checked that the user may see each of these."""
    ids = _checked_pins([skill.pk for skill in pinned])
    subscribe([actor.pk], pinned)  # So that an update cannot gain power before the first message.
    chat = Chat(pk=chat_id or uuid4(), owner=actor, tools=tools, model=model, pinned=ids, draft=draft, project=project)
    chat.agent, chat.no_agent = agent and agents.take_up(agent, actor), no_agent and not agent
    if not model:
        take_agents_model(chat, Setup(chat).agent)
    chat.save(force_insert=True)
    return chat


def take_agents_model(chat: Chat, agent: Skill | None) -> None:
    """If that model was removed, `model_of` says so."""
    if agent and (wanted := agent.agent.model):
        chat.model = ChatModel.objects.filter(pk=wanted.id).first()
        chat.model_name = str(chat.model or wanted.name)


def configure(chat: Chat, *, tools: bool | None, model: ChatModel | None) -> Chat:
    with changing(chat.pk) as chat:
        chat.tools, chat.model = tools, model
    return chat


def set_pinned(chat: Chat, skill: Skill, pinned: bool) -> Chat:
    if pinned and not skill.enabled:
        raise ValidationError(_("%(name)s is switched off. Switch it on under Skills first.") % {"name": skill.name})
    with changing(chat.pk) as chat:
        chat.pinned = _checked_pins([pk for pk in chat.pinned if pk != skill.pk] + [skill.pk] * pinned)
        chat.skills_off = [pk for pk in chat.skills_off if pk != skill.pk]
    return chat


def rename(chat: Chat, title: str) -> None:
    with changing(chat.pk) as chat:
        chat.title = storable_line(title)[:200] or chat.title


def delete_chat(chat: Chat) -> None:
    with changing(chat.pk) as chat:
        _stop(chat)
        chat.deleted_at = timezone.now()
        Passage.objects.filter(chat=chat).delete()


def restore_chat(chat: Chat) -> None:
    with changing(chat.pk) as chat:
        chat.deleted_at, chat.indexed = None, 0


def purge_deleted_chats() -> None:
    if Chat.objects.filter(deleted_at__lt=timezone.now() - UNDO_PERIOD).delete()[0]:
        indexing.compact()


def send_message(chat: Chat, text: str, *, files: Sequence[UUID] = (), request_id: UUID | None = None) -> None:
    text = checked_message(text, has_files=bool(files))
    foreseen = foresee(chat, text, reads.last_turn(chat.pk))
    with changing(chat.pk) as chat:
        if not (request_id and reads.turns_requested(chat.pk, request_id)):
            described = attachments.describe(chat.owner, files)
            _begin_turn(chat, text, described, _clear_the_way(chat), foreseen, request_id=request_id)


def edit_message(turn: Turn, text: str) -> None:
    """Replaces this message and all that followed it. Its files stay."""
    text = checked_message(text, has_files=bool(turn.attachments))
    foreseen = foresee(turn.chat, text, _turn_before(turn))
    with changing(turn.chat_id) as chat:
        _clear_the_way(chat)
        _replace_from(chat, turn, text, foreseen)


def retry(turn: Turn) -> None:
    foreseen = foresee(turn.chat, turn.text, _turn_before(turn), turn.chosen)
    with changing(turn.chat_id) as chat:
        last = reads.locked_last_turn(chat.pk)
        if last != turn or not last or last.state != TurnState.ENDED:
            raise Conflict(_("Only the last answer can be retried, once it has ended."))
        if _has_acted(last):
            _go_on_from_its_calls(chat, last)
        else:
            _replace_from(chat, last, last.text, foreseen, last.chosen)


def retry_with(turn: Turn, skill: Skill | None) -> None:
    """Answers the message again with this skill, or with none, in place of those picked. What followed is replaced."""
    if skill and not (skill.pk in Setup(turn.chat).usable([skill.pk]) and skill.user_invocable):
        raise ValidationError(_("%(skill)s cannot be chosen in this chat.") % {"skill": skill.name})
    chosen, previous = skill.pk if skill else 0, _turn_before(turn)
    foreseen = foresee(turn.chat, turn.text, previous, chosen)
    with changing(turn.chat_id) as chat:
        if (last := _clear_the_way(chat)) and last == turn and _has_acted(last):
            _go_on_from_its_calls(chat, last, **vars(activate(chat, last.text, previous, foreseen, chosen)))
            usage.count([chosen or None], "uses")
        else:
            _replace_from(chat, turn, turn.text, foreseen, chosen)


def _turn_before(turn: Turn) -> Turn | None:
    return Turn.objects.filter(chat=turn.chat_id, replaced=False, pk__lt=turn.pk).last()


def _has_acted(turn: Turn) -> bool:
    return turn.calls.filter(writes=True, started_at__isnull=False).exists()


def _go_on_from_its_calls(chat: Chat, turn: Turn, **columns: object) -> None:
    """Starting over would hide from the model that it has already acted, and it would propose the same again."""
    require_tokens(chat.owner)
    capacity.require_room(chat.owner_id)
    turn.steps.exclude(number__in=turn.calls.values("step")).delete()
    states.make_runnable(chat, turn, model=model_of(chat), **columns)


def stop(chat: Chat) -> None:
    with changing(chat.pk) as chat:
        _stop(chat)


def checked_message(text: str, *, has_files: bool) -> str:
    if len(text) > MAX_MESSAGE:
        raise ValidationError(
            {
                "text": _("A message can have %(limit)s characters. This one has %(count)s.")
                % {"limit": f"{MAX_MESSAGE:,}", "count": f"{len(text):,}"}
            }
        )
    if not (text.strip() or has_files):
        raise ValidationError({"text": _("The message is empty.")})
    return storable(with_unix_lines(text)).strip("\n").rstrip()


def _checked_pins(ids: list[int]) -> list[int]:
    if len(ids) > MAX_PINNED:
        raise ValidationError({"skills": _("A chat can pin %(limit)s skills at most.") % {"limit": MAX_PINNED}})
    return ids


def model_of(chat: Chat) -> ChatModel | None:
    """A conversation never moves to another server unless the user moves it."""
    if chat.model_name and not chat.model_id:
        raise ValidationError(
            {
                "model": _("This chat's model, %(model_name)s, was removed. Choose another.")
                % {"model_name": chat.model_name}
            }
        )
    return _chosen_or_first(chat.model_id)


@prepared_first
def _chosen_or_first(model_id: int | None) -> QuerySet[ChatModel]:
    return ChatModel.objects.filter(pk=model_id) if model_id else ChatModel.objects.all()


def _clear_the_way(chat: Chat) -> Turn | None:
    """A new message denies what is still pending. Returns the last turn, which has then ended."""
    last = reads.locked_last_turn(chat.pk)
    if last and last.state != TurnState.ENDED:
        if not states.settle(chat, last.calls.all(), [CallState.PENDING], CallState.DENIED, states.PASSED_OVER):
            raise Conflict(_(BUSY))
        states.end(chat, last, Outcome.DONE)
    return last


def _replace_from(chat: Chat, turn: Turn, text: str, foreseen: Foresight | None, chosen: int | None = None) -> None:
    if not chat.turns.filter(pk=turn.pk, replaced=False).exists():
        raise Conflict(_("This message was already replaced."))
    if chat.title == _title_from(turn.text, turn.attachments):
        chat.title = ""
    chat.turns.filter(pk__gte=turn.pk, replaced=False).update(replaced=True, revision=chat.revision)
    _begin_turn(chat, text, turn.attachments, reads.locked_last_turn(chat.pk), foreseen, chosen)


def _begin_turn(
    chat: Chat,
    text: str,
    files: list[Json],
    previous: Turn | None,
    foreseen: Foresight | None,
    chosen: int | None = None,
    request_id: UUID | None = None,
) -> None:
    require_tokens(chat.owner)
    capacity.require_room(chat.owner_id)
    chat.model, chat.used_at = model_of(chat), timezone.now()
    chat.title, chat.model_name = chat.title or _title_from(text, files), str(chat.model or "")
    if files:  # They are the user's own, and anyone may have written them.
        chat.holds_outside_text, chat.private_origins = True, sorted({*chat.private_origins, "files"})
    if objection := privacy.objection_to_chat(chat, chat.model):
        raise ValidationError({"model": objection})
    turn = Turn(
        chat=chat,
        text=text,
        attachments=files,
        request_id=request_id,
        model=chat.model,
        revision=chat.revision,
        due_at=after(states.CLAIM_SECONDS),
        **vars(activate(chat, text, previous, foreseen, chosen)),
    )
    observing.turn_began(chat, insert(turn))
    ask_to_run(turn.pk)
    usage.count([*(each["id"] for each in turn.skills), outline(chat).agent.value or None], "uses")


def _title_from(text: str, files: list[Json]) -> str:
    line = " ".join(text[:200].split()) or ", ".join(each["name"] for each in files)
    return line if len(line) <= 60 else line[:59].rstrip() + "…"


def _stop(chat: Chat) -> None:
    turn = reads.locked_last_turn(chat.pk)
    if turn and turn.state == TurnState.LEASED:  # Its runner has the newest text, so the runner ends it.
        update_turn(chat, turn, stop_requested=True)
        ask_to_stop(turn.pk)
    elif turn and turn.state != TurnState.ENDED:
        states.settle(
            chat, turn.calls.all(), [CallState.PENDING, CallState.APPROVED], CallState.CANCELLED, states.CANCELLED
        )
        states.end(chat, turn, Outcome.STOPPED)
