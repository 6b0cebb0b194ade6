"""Saved skills as folders of files, and what must be said about them."""

import stat
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO

from django.db.models import QuerySet
from django.utils.translation import gettext, gettext_lazy

from skillhub.library.files import StoredFiles
from skillhub.library.models import Skill
from skillhub.skillformat import Exported, PreApproval, Problem, SkillFileError, export_files

PRE_APPROVAL = gettext_lazy(
    'In Skillhub "allowed-tools" is a ceiling, but other agents take it as approval and run those tools '
    "without asking. A strict export leaves it out. These skills have it:"
)


@dataclass
class Export:
    """The lists fill as the folders are taken."""

    skills: QuerySet[Skill]
    strict: bool
    pre_approving: list[str] = field(default_factory=list)
    warnings: list[tuple[str, Problem]] = field(default_factory=list)
    failures: list[tuple[str, Problem]] = field(default_factory=list)

    def folders(self, *, only_skill_files: bool = False) -> Iterator[Exported]:
        taken = set()
        for skill in self.skills.select_related("current").only("slug", "name", "current").iterator(100):
            files: Mapping[str, bytes] = StoredFiles(skill.version)
            if only_skill_files:
                files = {path: files[path] for path in files if path.rpartition("/")[2].lower().startswith("skill.")}
            try:
                exported = export_files(
                    skill.version.text, files, slug=skill.slug, fallback_name=skill.name, strict=self.strict
                )
                if exported.folder in taken:
                    raise SkillFileError(
                        gettext('Another skill has the folder "%(folder)s". Rename one of them.')
                        % {"folder": exported.folder}
                    )
            except SkillFileError as error:
                self.failures.append((skill.slug, error.problem))
                continue
            taken.add(exported.folder)
            self._note(exported)
            yield exported

    def _note(self, exported: Exported) -> None:
        for problem in exported.warnings:
            if isinstance(problem, PreApproval):
                self.pre_approving.append(exported.folder)
            else:
                self.warnings.append((exported.folder, problem))

    def rehearse(self) -> None:
        """Only fills the lists."""
        for _ in self.folders(only_skill_files=True):
            pass

    def write_zip(self, file: IO[bytes]) -> None:
        with zipfile.ZipFile(file, "w") as archive:
            for exported in self.folders():
                for path, data in exported.files.items():
                    entry = zipfile.ZipInfo(f"{exported.folder}/{path}")
                    entry.external_attr = (stat.S_IFREG | 0o644) << 16
                    archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
