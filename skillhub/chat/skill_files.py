"""Lets the model read the files that are bundled with the active skills, and with no others."""

import posixpath
from collections.abc import Sequence

from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.core import guarded, readable
from skillhub.engine.policy import Effects
from skillhub.engine.schema import Json
from skillhub.library.binding import LoadedSkill
from skillhub.library.files import as_text
from skillhub.skillformat import slugify
from skillhub.tools.base import Plan, Tool, ToolContext, ToolError, part_of

NAMED_IN_PROMPT = 600  # Characters. The model can list the rest.


def readable_paths(skill: LoadedSkill) -> list[str]:
    """A skill's tests hold the expected answers, and its translations only repeat it."""
    return [path for path in skill.files if not path.lower().startswith(("evals/", "skill.", "agents/openai.yaml"))]


def tidied_path(typed: str) -> str:
    return posixpath.normpath(typed.removeprefix("${CLAUDE_SKILL_DIR}").replace("\\", "/").lstrip("/"))


def files_note(skill: LoadedSkill) -> str:
    names = ", ".join(readable_paths(skill))
    if len(names) > NAMED_IN_PROMPT:
        names = names[:NAMED_IN_PROMPT].rpartition(", ")[0] + ', and more (read "." for the list)'
    return f"When you need one, read these files of the skill {skill.slug} with read_skill_file: {names}."


class ReadSkillFile(Tool):
    ref, name, effects = "chat:read_skill_file", "read_skill_file", Effects()
    description = "Read a file that is bundled with an active skill, or list a folder of them."
    parameters = {
        "type": "object",
        "properties": {
            "path": {"type": "string", "description": "Such as references/terms.md", "maxLength": 1000},
            "skill": {"type": "string", "description": "Needed only if two active skills have this path"},
            "offset": {"type": "integer", "description": "Characters to skip, to read on", "minimum": 0},
        },
        "required": ["path"],
    }

    @property
    def title(self) -> str:
        return _("Read skill file")

    def __init__(self, skills: Sequence[LoadedSkill]) -> None:
        self.skills = skills

    def _find(self, arguments: Json) -> tuple[str, list[tuple[LoadedSkill, str]]]:
        """The path, tidied, and the files at or below it."""
        path = tidied_path(arguments["path"])
        named = slugify(arguments.get("skill", ""))
        skills = [skill for skill in self.skills if named in ("", skill.slug, skill.file.slug)]
        found = [
            (skill, each)
            for skill in skills
            for each in readable_paths(skill)
            if path in (each, ".") or each.startswith(f"{path}/")
        ]
        if not found:
            raise ToolError(f'No active skill has a file "{path}". Read "." for the list.')
        if len(holders := [skill.slug for skill, each in found if each == path]) > 1:
            raise ToolError(f"Several skills have this file. Set skill to one of: {', '.join(holders)}.")
        return path, found

    def plan(self, user: User, arguments: Json) -> Plan:
        self._find(arguments)
        return super().plan(user, arguments)

    def run(self, context: ToolContext, arguments: Json) -> str:
        return self.read(arguments)

    def read(self, arguments: Json) -> str:
        path, found = self._find(arguments)
        holder = next((skill for skill, each in found if each == path), None)
        text = text_of(holder.files[path]) if holder else "\n".join(f"{skill.slug}: {each}" for skill, each in found)
        return part_of(text, int(arguments.get("offset", 0))) or "The file is empty."


def text_of(data: bytes) -> str:
    if data.startswith(b"%PDF-"):
        try:
            return readable.main_text(guarded.Response(200, "", "application/pdf", None, data, False))
        except readable.Unreadable as error:
            raise ToolError(str(error)) from None
    if (text := as_text(data)) is None:
        raise ToolError(f"This file is not UTF-8 text ({len(data):,} bytes), so it cannot be read.")
    return text
