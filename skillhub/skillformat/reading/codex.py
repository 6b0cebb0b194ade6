"""agents/openai.yaml, where Codex keeps a skill's sample prompt and whether the model may pick it."""

from collections.abc import Mapping
from dataclasses import replace

from skillhub.core.words import gettext as _

from ..problems import Problem, SkillFileError, abridge, in_file
from ..skill import SkillFile
from ..source import Source, decode
from ..values import distinct
from .repair import read_leniently, with_plain_spaces
from .yamltext import BadYaml, Value, YamlReader, as_boolean, member

PATH = "agents/openai.yaml"


def with_codex_settings(skill: SkillFile, files: Mapping[str, bytes]) -> SkillFile:
    if PATH not in files:
        return skill
    problems: list[Problem] = []
    try:
        settings = _read(files[PATH], problems)
    except SkillFileError as error:
        settings = {}
        problems.append(
            Problem(error.problem.line, _("The file has no effect. %(message)s") % {"message": error.problem.message})
        )
    prompt = member(settings.get("interface"), "default_prompt")
    implicit = member(settings.get("policy"), "allow_implicit_invocation")
    if implicit and as_boolean(implicit) is None:
        problems.append(Problem(None, _('"allow_implicit_invocation" was taken as true. Write true or false.')))
    return replace(
        skill,
        examples=distinct([*skill.examples, prompt if isinstance(prompt, str) else ""]),
        model_invocable=skill.model_invocable and as_boolean(implicit) is not False,
        warnings=(*skill.warnings, *(in_file(PATH, problem) for problem in abridge(problems))),
    )


def _read(data: bytes, problems: list[Problem]) -> dict[str, Value]:
    lines, reader = with_plain_spaces(Source(decode(data)).lines, 0, problems), YamlReader()
    try:
        entries = reader.read(lines, 0)
    except BadYaml:
        try:
            entries = list(read_leniently(reader, lines, 0, problems))
        except SkillFileError as error:  # Its advice is about frontmatter.
            raise SkillFileError(_("This is not valid YAML. Correct it."), error.problem.line) from None
    return {entry.key: entry.value for entry in entries}
