"""One state of a skill, with its files and what its tool names mean."""

from collections.abc import Mapping
from dataclasses import dataclass

from skillhub.library import binding
from skillhub.library.files import Manifest, StoredFiles
from skillhub.library.models import SkillVersion
from skillhub.skillformat import SkillFile, parse_bundle
from skillhub.skillformat.agents import AgentFile, parse_agent
from skillhub.tools.built_in import BUILT_IN


@dataclass(frozen=True)
class Content:
    file: SkillFile
    files: Mapping[str, bytes]
    manifest: Manifest
    tools: binding.ToolList
    agent: AgentFile | None = None

    def is_that_of(self, version: SkillVersion | None) -> bool:
        mine = self.file.text, self.manifest, self.tools.bindings
        return version is not None and mine == (version.text, version.manifest, version.bindings)


def content_of(version: SkillVersion) -> Content:
    """Of a team's version or proposal. `.tools.entries` has each listed name with its tool, or None."""
    files = StoredFiles(version)
    file = parse_bundle(version.text, files, version.facts.get("name") or version.skill.slug)
    if version.skill.built_in:  # As one of an agent's skills.
        return Content(file, files, version.manifest, binding.look_up(file.granted_tools, BUILT_IN, {}))
    agent = parse_agent(version.text) if version.skill.is_agent else None
    return Content(file, files, version.manifest, binding.of_team_version(file.granted_tools, version), agent)
