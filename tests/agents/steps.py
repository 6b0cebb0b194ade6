import uuid

from skillhub.chat import actions, leases
from skillhub.chat.history import briefing
from skillhub.chat.models import Chat
from skillhub.library import agents
from skillhub.providers import Call, Reply


def skill_text(name, tools="", more=""):
    about = f"description: All about {name.lower()}.\ntriggers: [{name.lower()}]"
    return f"---\nname: {name}\n{about}\nallowed-tools: [{tools}]\n{more}---\nDo {name.lower()} well.\n"


def make_agent(user, *skills, name="Travel", role="You plan trips.", model=None):
    return agents.create_agent(agents.compose(name, role, "", model, skills), actor=user)


def send(chat, text):
    actions.stop(chat)
    actions.send_message(chat, text)
    return chat.turns.last()


def active(turn):
    return [each["name"] for each in turn.skills]


def told(turn):
    """The system text, and the names of the tools on offer."""
    system, tools = briefing(Chat.objects.get(pk=turn.chat_id), turn)
    return system, [tool.name for tool in tools]


def answer(turn, text="", *calls):
    proposed = tuple(Call(str(at), *call) for at, call in enumerate(calls))
    leases.finish_step(leases.claim(turn.pk, uuid.uuid4()), Reply(text, "", proposed, {}, "", {}), "", [])
    return list(turn.calls.all())
