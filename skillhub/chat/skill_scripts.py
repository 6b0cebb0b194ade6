"""Runs the scripts of the active skills that ask for it, and no others."""

import hashlib
import json
import posixpath
import re
import shlex
from collections.abc import Sequence

from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.chat.skill_files import readable_paths, tidied_path
from skillhub.engine.schema import Json
from skillhub.library.binding import LoadedSkill
from skillhub.library.files import as_text
from skillhub.skillformat import slugify
from skillhub.skillformat.paths import is_script
from skillhub.tools.base import Look, Plan, Result, Tool, ToolContext, ToolError
from skillhub.tools.sandbox import jail, layout, machine
from skillhub.tools.sandbox.built_in import RunScript, runs_scripts
from skillhub.tools.sandbox.commands import SUMMARY, without_nul

MAX_SCRIPT_BYTES = 500_000  # Its card shows it whole.
_BY_ENDING = {".py": "python3", ".sh": "bash", ".bash": "bash", ".js": "node", ".mjs": "node", ".cjs": "node"}
_BY_FIRST_LINE = {b"python": "python3", b"sh": "bash", b"bash": "bash", b"dash": "bash", b"node": "node"}
_SHEBANG = re.compile(rb"(?:\xef\xbb\xbf)?#![^\n]{0,200}?[/ ](python|sh|bash|dash|node)[\d.]*(?:\s|$)")


def script_tool(skills: Sequence[LoadedSkill]) -> Tool | None:
    """Offer it before the skills' own tools: it has the reference of the `run_script` that they list."""
    allowed = [skill for skill in skills if runs_scripts(skill.file, skill.tools.found.values()) and _scripts(skill)]
    return RunSkillScript(allowed) if allowed else None


class RunSkillScript(RunScript):
    def __init__(self, skills: Sequence[LoadedSkill]) -> None:
        self.skills = skills

    def _find(self, arguments: Json) -> tuple[LoadedSkill, str]:
        path, named = (
            tidied_path(arguments["path"].removeprefix(f"{layout.SKILL}/")),
            slugify(arguments.get("skill", "")),
        )
        # Of two skills whose files have one name, the slug tells them apart.
        skills = [each for each in self.skills if named == each.slug]
        skills = skills or [each for each in self.skills if named in ("", each.file.slug)]
        holders = [skill for skill in skills if path in readable_paths(skill)]
        if not holders:
            known = [f"{each} (skill {skill.slug})" for skill in self.skills for each in _scripts(skill)]
            raise ToolError(f'There is no script "{path}" to run. These can be run: {", ".join(known[:30])}.')
        if len(holders) > 1:
            slugs = ", ".join(skill.slug for skill in holders)
            raise ToolError(f"Several skills have this script. Set skill to one of: {slugs}.")
        skill = holders[0]
        if arguments.get("digest", _digest(skill)) != _digest(skill):
            raise ToolError(f"The files of {skill.slug} have changed, so it was not run. Call again with no digest.")
        if skill.files.manifest[path][1] > MAX_SCRIPT_BYTES:
            raise ToolError(
                f"{path} is larger than {MAX_SCRIPT_BYTES:,} bytes, which is too much to show for approval."
            )
        return skill, path

    def plan(self, user: User, arguments: Json) -> Plan:
        effects = self.effects_with(user, arguments.get("files", []))
        skill, path = self._find(arguments)
        data = skill.files[path]
        if (source := as_text(data)) is None:
            raise ToolError(f"{path} is not UTF-8 text, so it cannot be shown for approval.")
        facts = {
            "label": _("%(path)s of the skill %(name)s") % {"path": path, "name": skill.file.name},
            "code": _command(path, data, arguments),
            "source": source.replace("\r\n", "\n"),
        }
        pinned = arguments | {"path": path, "skill": skill.slug, "digest": _digest(skill)}
        return Plan(_(SUMMARY), effects, Look("code", facts, covers=("path", "arguments", "skill", "digest")), pinned)

    def run(self, context: ToolContext, arguments: Json) -> Result:
        skill, path = self._find(arguments)
        files = {each: _runnable(each, skill.files[each]) for each in readable_paths(skill)}
        environment = {"CLAUDE_SKILL_DIR": layout.SKILL}
        job = jail.Job(_command(path, files[path], arguments), environment=environment, skill=files)
        return self.execute(context, job, arguments.get("files", []))


def _scripts(skill: LoadedSkill) -> list[str]:
    return list(filter(is_script, readable_paths(skill)))


def _digest(skill: LoadedSkill) -> str:
    """Of all its files, because a script can import any of them."""
    digests = {path: skill.files.manifest[path][0] for path in readable_paths(skill)}
    return hashlib.sha256(json.dumps(digests, sort_keys=True).encode()).hexdigest()[:32]


def _program(path: str, data: bytes) -> str:
    shebang = _SHEBANG.match(data)
    return _BY_FIRST_LINE[shebang[1]] if shebang else _BY_ENDING.get(posixpath.splitext(path)[1].lower(), "")


def _command(path: str, data: bytes, arguments: Json) -> str:
    if not (program := _program(path, data)):
        raise ToolError(f"Only Python, shell and JavaScript can be run, and {path} has no such ending or #! line.")
    machine.probe().require(program)
    words = [without_nul("arguments", word) for word in arguments.get("arguments", [])]
    return shlex.join([program, f"{layout.SKILL}/{path}", *words])


def _runnable(path: str, data: bytes) -> bytes:
    """Python and Node read a file that was saved on Windows. A shell does not."""
    return data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n") if _program(path, data) == "bash" else data
