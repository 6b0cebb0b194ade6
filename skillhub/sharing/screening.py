"""What may not go into a team's library, whoever proposes or approves it. Raises ValidationError."""

from collections.abc import Iterator

from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.library.models import IS_AGENT, Skill, agent_slug
from skillhub.sharing.content import Content
from skillhub.skillformat import slugify
from skillhub.skillformat.paths import MAIN_FILE
from skillhub.skillformat.problems import quoted
from skillhub.tools.shared.base import SharedTool
from skillhub.tools.shared.known import KnownSecrets


def require_free_name(team_id: int | None, skill: Skill | None, name: str, *, of_agent: bool) -> None:
    """A renamed skill keeps its /command, so it has two names that no other may take."""
    wanted = slugify(name)
    if skill and skill.current_id and slugify(skill.name) == wanted:
        return
    alike = Q(*(Q(name__icontains=word) for word in wanted.split("-") if word.isascii()))
    others = Skill.objects.filter(team=team_id, current__isnull=False).exclude(pk=skill.pk if skill else 0)
    others = others.filter(IS_AGENT if of_agent else ~IS_AGENT)
    if alike:
        others = others.filter(alike | Q(slug=agent_slug(name) if of_agent else wanted) | Q(name__iexact=name))
    for slug, its_name in others.values_list("slug", "name"):
        if of_agent and agent_slug(name) in (slug, agent_slug(its_name)):
            raise ValidationError(_("The team already has an agent that goes by that name. Choose another name."))
        if not of_agent and wanted in (slug, slugify(its_name)):
            raise ValidationError(
                _("The team's skill /%(slug)s already goes by %(name)s. Choose another name.")
                % {"slug": slug, "name": quoted(name)}
            )


def refuse_secrets(content: Content, author: User) -> None:
    if not (known := KnownSecrets(author)):
        return
    if found := known.first_in("\n".join(content.manifest)):
        raise _leak(_("The name of a bundled file"), found[1])
    for place, text in _texts(content):
        if found := known.first_in(text):
            raise _leak(_("%(place)s, line %(line)s,") % {"place": place, "line": found[0]}, found[1])


def refuse_secrets_in_note(note: str, author: User) -> None:
    if note and (found := KnownSecrets(author).first_in(note)):
        raise _leak(_("The note, line %(line)s,") % {"line": found[0]}, found[1])


def _texts(content: Content) -> Iterator[tuple[str, str]]:
    yield MAIN_FILE, content.file.text
    for path in content.manifest:
        # Without its zero bytes, a key in UTF-16 reads as it does in UTF-8.
        yield path, content.files[path].replace(b"\0", b"").decode(errors="replace")
    for tool in content.tools.found.values():
        if isinstance(tool, SharedTool):
            yield _("The description of %(name)s") % {"name": tool.name}, tool.description
            yield _("The command of %(name)s") % {"name": tool.name}, tool.definition.get("command", "")


def _leak(place: str, origin: str) -> ValidationError:
    return ValidationError(
        _(
            "%(place)s repeats a secret of your tool for %(origin)s, which the whole team could then read. "
            "Take it out, and publish again."
        )
        % {"place": place, "origin": origin}
    )
