"""Makes an instance large, with bulk inserts of made-up rows. It starts from one of everything."""

import io
import random
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.apps import apps
from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from bench.contacts import card
from bench.events import calendar_file
from skillhub import skillformat
from skillhub.accounts.models import User
from skillhub.audit.models import Event, SkillUse
from skillhub.chat import indexing
from skillhub.chat.models import Chat, Step, ToolCall, Turn
from skillhub.core import markdown
from skillhub.feeds.models import Package
from skillhub.library import binding, search
from skillhub.library.actions import set_enabled
from skillhub.library.models import Enabled, Shelf, Skill, SkillVersion, facts_of
from skillhub.personal.contacts import transfer
from skillhub.personal.contacts.access import book_of
from skillhub.personal.events import actions as events
from skillhub.sharing import proposals
from skillhub.sharing.models import Edition, Listing, Proposal, Tag
from skillhub.teams.models import Membership, Team
from skillhub.tools.built_in import BUILT_IN

CHANCE = random.Random(1)
WORDS = ["report", *("".join(CHANCE.choices("aeioubcdfglmnprst", k=7)) for _ in range(3000))]
TOOLS = {"content": "", "network": "web_search http_fetch", "device": "outlook_read_mail outlook_send_mail"}
Ids = dict[str, Any]


@dataclass(frozen=True)
class Size:
    skills: int = 10_000  # The user's own, all switched on, and as many in their team's library.
    chats: int = 5_000
    messages: int = 2_000  # In one of them.
    tokens: int = 20_000  # In one answer.
    people: int = 1_000
    audit_events: int = 100_000
    personal: int = 5_000  # Each of events, contacts, reminders, files and notifications.
    others: int = 100  # Each of versions, open proposals, agents, projects, tools and the like.


def words(count: int) -> str:
    """Some words are far commoner than others, and "report" is in nearly every skill."""
    return " ".join(WORDS[int(len(WORDS) ** CHANCE.random()) - 1] for _ in range(count))


LINES = [words(12) for _ in range(5000)]


def lines(count: int) -> str:
    return "\n".join(CHANCE.choices(LINES, k=count))


def answer(tokens: int) -> str:
    """Markdown, at a token a word."""
    shapes = ["## {}", "{}\n{}\n{}", "- {}\n- **{}**", "```python\nprint('{}')\n```", "{}\n{}"]
    blocks = (shapes[at % len(shapes)].format(*CHANCE.choices(LINES, k=3)) for at in range(-(-tokens * 5 // 108)))
    return "\n\n".join(blocks)


def grow(ids: Ids, size: Size) -> None:
    user, team = User.objects.get(pk=ids["person_id"]), Team.objects.get(pk=ids["team_id"])
    people = User.objects.bulk_create(User(email=f"{number}@example.com") for number in range(size.people))
    Membership.objects.bulk_create(Membership(team=team, user=each, role="member", accepted=True) for each in people)
    own = _skills(size.skills, [user], owner=user)
    Enabled.objects.bulk_create(Enabled(user=user, skill=each) for each in own)
    Shelf.objects.update(stamp=uuid.uuid4())
    with transaction.atomic():
        shared = _skills(size.skills, people, team=team)
        _listings(shared)
        _packages(shared, ids)
        for skill in shared[: size.others]:
            set_enabled(skill, True, actor=user)
            proposals.propose_content(team, f"{skill.version.text}More.\n", {}, actor=CHANCE.choice(people))
    _audit(user, people, shared, size.audit_events)
    _chats(user, ids, size)
    events.import_file(io.BytesIO(calendar_file(size.personal, size.others)), actor=user)
    transfer.import_file(book_of(user), "".join(map(card, range(size.personal))).encode())
    _the_rest(ids, size, people, own)


@transaction.atomic
def _skills(count: int, authors: list[User], **holder: Any) -> list[Skill]:
    files = [skillformat.parse(_text("a", "A.", tools, "A.")) for tools in TOOLS.values()]
    kinds = [(facts_of(file), binding.look_up(file.tools, BUILT_IN, {}).bindings) for file in files]
    skills, versions = [], []
    for number in range(count):
        (facts, bindings), name, about = kinds[number % 3], f"{words(1)}-{'-'.join(holder)}-{number}", words(30)
        facts = facts | {"name": name, "description": about}
        skills.append(skill := Skill(slug=name, bindings=bindings, **holder, **facts))
        text = _text(name, about, " ".join(facts["tool_names"]), lines(30))
        frozen = {"facts": facts, "bindings": bindings} if skill.team_id else {}
        versions.append(SkillVersion(skill=skill, number=1, author=CHANCE.choice(authors), text=text, **frozen))
    Skill.objects.bulk_create(skills)
    SkillVersion.objects.bulk_create(versions)
    only_version = Subquery(SkillVersion.objects.filter(skill=OuterRef("pk")).values("pk"))
    Skill.objects.filter(pk__gte=skills[0].pk, **holder).update(current=only_version)
    for skill, version in zip(skills, versions, strict=True):
        skill.current = version
        search.index_skill(skill, version.text)
    return skills


def _text(name: str, description: str, tools: str, body: str) -> str:
    return f"---\nname: {name}\ndescription: {description}\nallowed-tools: {tools}\n---\n{body}\n"


@transaction.atomic
def _listings(skills: list[Skill]) -> None:
    """Each with the approved proposal that it came from."""
    now, kinds, versions = timezone.now(), list(TOOLS), [skill.version for skill in skills]
    listings = Listing.objects.bulk_create(
        Listing(skill=each.skill, author=each.author, kind=kinds[at % 3], uses=at % 499, published_at=now)
        for at, each in enumerate(versions)
    )
    Edition.objects.update(series=uuid.uuid4())
    Tag.objects.bulk_create(Tag(listing=each, name=tag) for each in listings for tag in CHANCE.sample(WORDS[:60], 2))
    contents = SkillVersion.objects.bulk_create(_copy(each, number=0) for each in versions)
    Proposal.objects.bulk_create(
        Proposal(skill=new.skill, content=old, published=new, proposer=new.author, state="approved", decided_at=now)
        for old, new in zip(contents, versions, strict=True)
    )


def _packages(skills: list[Skill], ids: Ids) -> None:
    """For the team's feed."""
    package = Package.objects.get(skill=ids["shared_skill_id"])
    Package.objects.bulk_create(
        _copy(package, skill_id=each.pk, version_id=each.current_id, name=each.slug, plugin_name=each.slug)
        for each in skills
    )


@transaction.atomic
def _audit(user: User, people: list[User], skills: list[Skill], count: int) -> None:
    now = timezone.now()
    Event.objects.bulk_create(
        Event(
            at=now - timedelta(days=90) * (1 - number / count),
            user_id=CHANCE.choice(people).pk if number % 20 else user.pk,
            kind="call" if number % 11 else "decision",
            action="ran",
            what=CHANCE.choice(("web_search", "http_fetch", "outlook_send_mail")),
            outcome="done" if number % 97 else "denied",
            team_id=skill.team_id,
            skill_id=skill.pk,
            skill_name=skill.name,
            skill_version=1,
        )
        for number, skill in enumerate(CHANCE.choices(skills, k=count))
    )
    days = [now.date() - timedelta(days) for days in range(30)]
    SkillUse.objects.bulk_create(SkillUse(skill_id=each.pk, day=day, uses=5) for each in skills[:300] for day in days)


def _chats(user: User, ids: Ids, size: Size) -> None:
    """The long chat is the one that the routes name. Its open turn stays the last."""
    with transaction.atomic():
        chats = Chat.objects.bulk_create(Chat(owner=user, title=words(5), revision=1) for _ in range(size.chats))
        Chat.objects.filter(pk__in=[each.pk for each in chats[1 : size.others]]).update(project=ids["project_id"])
        _turns([*chats, *chats], [answer(150) for _ in range(20)])
        _turns([Chat(pk=ids["long_answer_chat_id"])], [answer(size.tokens)])
        turns = _turns([Chat(pk=ids["long_chat_id"])] * (size.messages // 2), [answer(300) for _ in range(20)])
        call = ToolCall.objects.get(pk=ids["call_id"])
        ToolCall.objects.bulk_create(_copy(call, turn_id=each.pk, state="done", result=lines(5)) for each in turns[::5])
    indexing.catch_up(seconds=3600)


def _turns(chats: list[Chat], answers: list[str]) -> list[Turn]:
    turns = Turn.objects.bulk_create(
        Turn(chat=chat, text=lines(2), state="ended", outcome="done", revision=1) for chat in chats
    )
    shown = [{"text": text, "html": markdown.render(text)} for text in answers]
    Step.objects.bulk_create(Step(turn=turn, number=1, **CHANCE.choice(shown)) for turn in turns)
    return turns


@transaction.atomic
def _the_rest(ids: Ids, size: Size, people: list[User], skills: list[Skill]) -> None:
    def copies(label: str, pk: Any, count: int, columns: Callable[[int], dict[str, Any]] = lambda _: {}) -> list[Any]:
        row = (rows := apps.get_model(label).objects).get(pk=pk)
        return list(rows.bulk_create(_copy(row, **columns(number)) for number in range(count)))

    def named(*columns: str) -> Callable[[int], dict[str, Any]]:
        return lambda number: dict.fromkeys(columns, f"copy{number}")

    many, some = size.personal, size.others
    copies("reminders.Reminder", ids["reminder_id"], many, named("name", "title"))
    copies("files.File", ids["file_id"], many, lambda at: named("path", "key")(at) | {"folder_key": ""})
    copies("accounts.Notification", ids["notification_id"], many)
    copies("accounts.ApiToken", ids["token_id"], some // 5 + 1, named("digest"))
    copies("chat.Project", ids["project_id"], some, named("name"))
    copies("chat.Allowance", ids["allowance_id"], some)
    copies("tools.CustomTool", ids["tool_id"], some, named("name", "key"))
    copies("sandbox.ShellTool", ids["shell_tool_id"], some, lambda at: dict.fromkeys(["name", "key"], f"shell{at}"))
    copies("mcp.RemoteTool", ids["remote_tool_id"], some, lambda at: dict.fromkeys(["name", "key"], f"remote{at}"))
    # Just short of the limit, so that one more can be made.
    copies("shortcuts.Shortcut", ids["shortcut_id"], some - 2, named("name"))
    copies("shortcuts.Run", ids["shortcut_run_id"], some)
    copies("teams.Invitation", ids["invitation_id"], some // 2, named("digest"))
    copies("teams.Block", ids["block_id"], some, lambda at: {"value": f"{at}.example"})
    copies("library.Example", ids["example_id"], some, named("text"))
    copies("library.Draft", ids["draft_id"], some // 5 + 1, lambda _: {"changed": True, "manifest": {}})
    for skill in Skill.objects.filter(pk__in=[ids["skill_id"], ids["shared_skill_id"]]):
        SkillVersion.objects.filter(pk=skill.version.pk).update(number=some + 1)
        copies("library.SkillVersion", skill.current_id, some, lambda at: {"number": at + 1})
    agent = Skill.objects.get(pk=ids["agent_id"]).version
    for each in copies("library.Skill", agent.skill_id, some, lambda at: {"slug": f"agent:{at}", "current_id": None}):
        each.current = SkillVersion.objects.bulk_create([_copy(agent, skill_id=each.pk)])[0]
        each.save()
    _add(
        "sharing.Comment",
        ({"proposal_id": ids["proposal_id"], "author": each, "text": "Fine."} for each in people[:some]),
    )
    _add(
        "mirrors.Item",
        (
            {"mirror_id": ids["mirror_id"], "path": each.slug, "slug": each.slug, "state": "gone"}
            for each in skills[:some]
        ),
    )
    use = {"day": timezone.now().date(), "model": "m", "purpose": "chat", "calls": 9, "input": 9000, "output": 900}
    _add("metering.Use", ({"user": each, "estimated": 0, **use} for each in people))


def _add(label: str, rows: Iterable[dict[str, Any]]) -> None:
    model = apps.get_model(label)
    model.objects.bulk_create(model(**row) for row in rows)


def _copy(row: Any, **changes: Any) -> Any:
    columns = {field.attname: getattr(row, field.attname) for field in row._meta.fields if not field.primary_key}
    return type(row)(**columns | changes)
