import pytest

from skillhub.chat.inheritance import NO_AGENT, Choices, resolve

A, B, C, OTHER = 1, 2, 3, 4
GUIDE, CLERK, GONE = 10, 11, 12
NOTHING = Choices()


def resolved(chat, project):
    return resolve(chat, project, lambda agent: {GUIDE: [A, B], CLERK: [C]}.get(agent, ()))


# The chat's choices and the project's; then the skills that are always on, and those that may be active at all.
SKILLS = {
    "nothing chosen": (NOTHING, NOTHING, [], [A, B, C, OTHER]),
    "the project switches on and off": (NOTHING, Choices(skills={A: True, B: False}), [A], [A, C, OTHER]),
    "the chat reverses both": (
        Choices(skills={A: False, B: True}),
        Choices(skills={A: True, B: False}),
        [B],
        [B, C, OTHER],
    ),
    "the chat adds to the project": (Choices(skills={C: True}), Choices(skills={A: True}), [A, C], [A, B, C, OTHER]),
    "Tools off beats a skill that is on": (Choices(skills={A: True}), Choices(tools=False), [], []),
    "the chat turns Tools back on": (Choices(tools=True), Choices(False, skills={A: True}), [A], [A, B, C, OTHER]),
    "an agent has only its own": (NOTHING, Choices(agent=GUIDE), [A, B], [A, B]),
    "nothing adds to an agent": (Choices(skills={C: True}), Choices(None, GUIDE, {OTHER: True}), [A, B], [A, B]),
    "the project narrows an agent": (Choices(agent=GUIDE), Choices(skills={A: False}), [B], [B]),
    "the chat undoes that": (Choices(None, GUIDE, {A: True}), Choices(skills={A: False}), [A, B], [A, B]),
    "the chat's agent wins": (Choices(agent=CLERK), Choices(agent=GUIDE), [C], [C]),
    "the chat wants no agent": (Choices(agent=NO_AGENT), Choices(None, GUIDE, {C: True}), [C], [A, B, C, OTHER]),
    "an agent with Tools off": (Choices(False, GUIDE), NOTHING, [], []),
    "an agent that is gone opens nothing": (Choices(None, GONE, {A: True}), NOTHING, [], []),
}


@pytest.mark.parametrize(("chat", "project", "on", "allowed"), SKILLS.values(), ids=list(SKILLS))
def test_which_skills_apply(chat, project, on, allowed):
    found = resolved(chat, project)
    assert (found.on, list(filter(found.allows, [A, B, C, OTHER]))) == (on, allowed)


@pytest.mark.parametrize(
    ("chat", "project", "tools", "agent"),
    [
        (NOTHING, NOTHING, (True, "default"), (NO_AGENT, "default")),
        (NOTHING, Choices(False, GUIDE), (False, "project"), (GUIDE, "project")),
        (Choices(True, NO_AGENT), Choices(False, GUIDE), (True, "chat"), (NO_AGENT, "chat")),
        (Choices(False, CLERK), Choices(True), (False, "chat"), (CLERK, "chat")),
    ],
)
def test_each_setting_names_its_source(chat, project, tools, agent):
    found = resolved(chat, project)
    assert (found.tools, found.agent) == (tools, agent)


def test_each_skill_names_its_source():
    assert resolved(Choices(skills={A: False}), Choices(agent=GUIDE)).skills == {A: (False, "chat"), B: (True, "agent")}
    assert resolved(NOTHING, Choices(skills={A: False})).skills == {A: (False, "project")}
