"""The power diff: what one version of a skill can do that another could not, in plain sentences.

Each sentence has the skill as its unspoken subject, and holds its author's words: show it as text.
It is in the active language. Which sentences there are never depends on that.
"""

from collections.abc import Iterator

from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from skillhub.core.text import spelled_out
from skillhub.library.binding import ToolList
from skillhub.library.files import as_text
from skillhub.library.models import Skill, SkillVersion
from skillhub.sharing import tool_powers, unseen
from skillhub.sharing.content import Content, content_of
from skillhub.skillformat import is_script, slugify
from skillhub.skillformat.agents import AgentFile
from skillhub.skillformat.paths import is_markdown, is_only_read
from skillhub.skillformat.problems import listed, quoted

# Other agents start programs from these.
_HOOK_FILES = ("hooks.json", ".mcp.json", ".lsp.json", "plugin.json")


def gains(old: SkillVersion | None, new: SkillVersion) -> list[str]:
    """Between two versions or proposals of a team's skill. Losing power is no gain."""
    return [] if old == new else gained(content_of(old) if old else None, content_of(new))


def losses(old: SkillVersion | None, new: SkillVersion) -> list[str]:
    return lost(content_of(old), content_of(new)) if old and old != new else []


def gained(old: Content | None, new: Content) -> list[str]:
    sentences = [
        *tool_powers.gained(old.tools if old else ToolList([]), new.tools),
        *(_reach_gained(old, new) if old else ()),
        *_gained_in_text(old, new),
        *_gained_in_files(old, new),
        *(_gained_by_agent(old.agent if old else None, new.agent) if new.agent else ()),
    ]
    return list(dict.fromkeys(sentences))


def on_record(old: Content | None, new: Content) -> list[str]:
    """The gains in English, as a proposal stores them."""
    with translation.override(None):
        return gained(old, new)


def in_a_row(sentences: list[str]) -> str:
    return pgettext("between two powers", "; ").join(sentences)


def _gained_by_agent(old: AgentFile | None, new: AgentFile) -> Iterator[str]:
    """Even a skill without tools is a gain. Accepting it is what subscribes a follower to its later updates."""
    if new.model and new.model.id != (old and old.model and old.model.id):
        yield _("now sends its chats to the model %(name)s") % {"name": quoted(new.model.name)}
    added = [each for each in new.skills if not (old and each.id in old.skill_ids)]
    skills = Skill.objects.select_related("current").in_bulk([each.id for each in added])
    for each in added:
        yield _("now uses the skill %(name)s") % {"name": quoted(each.name)}
        if each.id in skills:
            yield from (
                _("%(gain)s, through %(name)s") % {"gain": gain, "name": quoted(each.name)}
                for gain in gains(None, skills[each.id].version)
            )


def _reach_gained(old: Content, new: Content) -> Iterator[str]:
    """A new skill has none of these to gain: nothing starts it until it is switched on."""
    if slugify(new.file.name) != slugify(old.file.name):  # People and models choose a skill by its name.
        yield _("changes its name from %(name)s to %(other_name)s") % {
            "name": quoted(old.file.name),
            "other_name": quoted(new.file.name),
        }
    if new.file.model_invocable and not old.file.model_invocable:
        yield _("can now start itself, without being named")
    if triggers := _new_triggers(old, new):
        yield _("now starts whenever a message has %(triggers)s") % {"triggers": listed(triggers)}
    yield from (_("no longer bans %(name)s") % {"name": quoted(name)} for name in _lifted_bans(old, new))


def _new_triggers(old: Content, new: Content) -> list[str]:
    known = {each.casefold() for each in old.file.triggers}
    return [each for each in new.file.triggers if each.casefold() not in known]


def _lifted_bans(old: Content, new: Content) -> list[str]:
    # A ban is read in several spellings, so one that is respelled may forbid less.
    return [name for name in old.file.disallowed_tools if not all(map(new.file.disallows, unseen.spellings(name)))]


def _gained_in_text(old: Content | None, new: Content) -> Iterator[str]:
    if (hooks := unseen.hooks(new.file)) and hooks != (was := old and unseen.hooks(old.file)):
        if was:
            yield _("changes its hooks, which other agents run by themselves")
        else:
            yield _("adds hooks, which other agents run by themselves")
    if commands := _new_commands(old.file.text if old else "", new.file.text):
        yield _("adds commands that other agents run by themselves: %(commands)s") % {"commands": listed(commands)}
    if unseen.invisible_in_skill(new.file) - unseen.invisible_in_skill(old.file if old else None):
        yield _("holds invisible text in SKILL.md")


def _new_commands(old: str, new: str) -> list[str]:
    known = set(unseen.inline_commands(old))
    return [each for each in unseen.inline_commands(new) if each not in known]


def _gained_in_files(old: Content | None, new: Content) -> Iterator[str]:
    before = old.manifest if old else {}
    for path in new.manifest:
        if new.manifest[path] == before.get(path):
            continue
        text = as_text(new.files[path])
        if kind := _kind_of_file(path, text):
            sentence = _("changes %(kind)s: %(path)s") if path in before else _("adds %(kind)s: %(path)s")
            yield sentence % {"kind": kind, "path": spelled_out(path)}
        was = (as_text(old.files[path]) or "") if text and old and path in before else ""
        if text and is_markdown(path) and (commands := _new_commands(was, text)):
            yield _("adds commands to %(path)s that other agents run by themselves: %(commands)s") % {
                "path": spelled_out(path),
                "commands": listed(commands),
            }
        if (invisible := unseen.invisible_in(text or "")) and invisible - unseen.invisible_in(was):
            yield _("holds invisible text in %(path)s") % {"path": spelled_out(path)}


def _kind_of_file(path: str, text: str | None) -> str:
    if is_script(path) or (text or "").removeprefix("\ufeff").startswith("#!"):
        return _("a script")
    if path.rpartition("/")[2].lower() in _HOOK_FILES:
        return _("a file from which other agents start programs")
    if text is None:
        return _("a binary file")
    return "" if is_only_read(path) else _("a file that may be run")


def lost(old: Content, new: Content) -> list[str]:
    sentences = list(tool_powers.lost(old.tools, new.tools))
    if old.agent and new.agent:
        dropped = [each.name for each in old.agent.skills if each.id not in new.agent.skill_ids]
        sentences += [_("no longer uses the skill %(name)s") % {"name": quoted(name)} for name in dropped]
    if old.file.model_invocable and not new.file.model_invocable:
        sentences.append(_("no longer starts itself"))
    if triggers := _new_triggers(new, old):
        sentences.append(_("no longer starts whenever a message has %(triggers)s") % {"triggers": listed(triggers)})
    sentences += [_("now bans %(name)s") % {"name": quoted(name)} for name in _lifted_bans(new, old)]
    if unseen.hooks(old.file) and not unseen.hooks(new.file):
        sentences.append(_("no longer has hooks"))
    if unseen.inline_commands(old.file.text) and not unseen.inline_commands(new.file.text):
        sentences.append(_("no longer has commands that other agents run"))
    if unseen.invisible_in_skill(old.file) and not unseen.invisible_in_skill(new.file):
        sentences.append(_("no longer holds invisible text in SKILL.md"))
    gone = [path for path in old.manifest if path not in new.manifest and is_script(path)]
    return list(
        dict.fromkeys([*sentences, *(_("removes a script: %(path)s") % {"path": spelled_out(path)} for path in gone)])
    )
