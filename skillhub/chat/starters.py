"""What an empty chat suggests asking."""

from itertools import chain, zip_longest
from typing import NamedTuple

from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.chat.setup import Setup
from skillhub.core.prepared import all_ids
from skillhub.library import access as library
from skillhub.library import agents
from skillhub.library.models import Skill
from skillhub.library.subscriptions import as_used

MAX_STARTERS, MAX_PROMPT = 6, 500


class Starter(NamedTuple):
    label: str
    text: str  # What goes into the message box.
    skill: str


class Offer(NamedTuple):
    skill: Skill
    icon: str
    label: str
    text: str


def offers(setup: Setup, user: User) -> list[Offer]:
    """For someone with no skill switched on: built-in ones that act, and need no account elsewhere."""
    if not setup.resolved.is_open:
        return []
    ideas = {  # Each message has one of its skill's triggers.
        "reminders": ("bell", _("Set a reminder"), _("Remind me to water the plants tomorrow at 9am")),
        "calendar": ("calendar", _("Plan a lunch"), _("Put lunch with Mia in my calendar for tomorrow at noon")),
        "contacts": ("user", _("Save a number"), _("Save Bo Li, 555 0142, to my contacts")),
    }
    built_in = library.visible_skills(user).filter(owner=None, team=None, slug__in=ideas)
    skills = {skill.slug: skill for skill in built_in if setup.resolved.allows(skill.pk)}
    return [Offer(skills[slug], *idea) for slug, idea in ideas.items() if slug in skills]


def starters(setup: Setup, user: User) -> list[Starter]:
    """One from each skill, then a second from each, and so on."""
    skills, always_on = _skills(setup, user), setup.resolved.on
    commands = library.commands(user, {skill.pk: skill.slug for skill in skills if skill.pk not in always_on})
    of_each = []
    for skill in skills:
        command = f"/{commands[skill.pk]} " if skill.pk in commands else ""
        name, prompts = prompts_of(skill, user)
        found = [Starter(label, command + prompt, name) for label, prompt in prompts if len(prompt) <= MAX_PROMPT]
        of_each.append(found or ([Starter(name, command, name)] if command else []))
    return [each for each in chain(*zip_longest(*of_each)) if each][:MAX_STARTERS]


def prompts_of(skill: Skill, user: User) -> tuple[str, list[tuple[str, str]]]:
    """The skill's name, and each caption with its message, in the user's language. Its author's chip comes first."""
    translated, file = skill.translation(user.language), skill.file
    examples, (prompt, label) = file.examples, file.chip
    if translated.get("examples"):
        examples, (prompt, label) = translated["examples"], translated.get("chip", ("", ""))
    chip = [(label or prompt, prompt)] if prompt else []
    return translated.get("name") or skill.name, chip + [(each, each) for each in examples if each != prompt]


def _skills(setup: Setup, user: User) -> list[Skill]:
    resolved = setup.resolved
    if setup.agent:
        return [skill for skill in agents.skills_of(setup.agent.agent, user)[0] if resolved.allows(skill.pk)]
    if not resolved.is_open:
        return []
    usable = library.usable_skills(user, resolved.on)
    on = all_ids(usable.filter(pk__in=resolved.on)[:MAX_STARTERS]) if resolved.on else []
    rest = usable.filter(user_invocable=True).exclude(pk__in=list(resolved.skills))[: MAX_STARTERS - len(on)]
    by_id = Skill.objects.select_related("current").in_bulk(ids := [*on, *all_ids(rest)])
    return as_used([by_id[pk] for pk in ids if pk in by_id], user)
