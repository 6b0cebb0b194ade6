"""What all tools that run a command share: workspace files go in, and what the command leaves comes back."""

from collections.abc import Sequence
from dataclasses import replace

from django.utils.translation import gettext_noop

from skillhub.accounts.models import User
from skillhub.core.database import release_connection
from skillhub.engine.policy import Effects
from skillhub.files import workspace
from skillhub.files.models import File
from skillhub.tools.base import Result, Tool, ToolContext, ToolError
from skillhub.tools.sandbox import jail, limits, machine

EFFECTS = Effects(risky=True, always_asks=True, writes=True)
SUMMARY = gettext_noop("Runs in a sandbox with no network. Files that it leaves are added to your workspace.")
FILES = {
    "title": gettext_noop("Files"),
    "description": "Workspace files to copy into the working folder, where they keep their paths",
    "type": "array",
    "items": {"type": "string", "maxLength": 1000},
    "maxItems": limits.FILES,
}
_NAMED = 5


class CommandTool(Tool):
    effects, place, shell = EFFECTS, gettext_noop("Sandbox"), "bash"

    def obstacle(self, user: User) -> str:
        return machine.probe().obstacle_to(self.shell)

    def effects_with(self, user: User, paths: Sequence[str]) -> Effects:
        """Raises ToolError unless a command could run with these files."""
        machine.probe().require(self.shell)
        if not _found(user, paths):
            return self.effects
        return replace(self.effects, reads_private=True, returns_outside=True, origin="files")

    def execute(self, context: ToolContext, job: jail.Job, paths: Sequence[str]) -> Result:
        user = context.user
        files = {file.path: workspace.bytes_of(file.content_id) for file in _found(user, paths)}
        job = replace(job, shell=self.shell, files=files, environment={**job.environment, "TZ": user.time_zone})
        release_connection()
        with limits.a_place(context) as seconds:
            try:
                outcome = jail.run(job, seconds)
            except jail.NoSandbox as error:
                raise ToolError(f"It was not run, because the sandbox did not start: {error}") from None
        if outcome.stopped:
            raise ToolError(outcome.output.failure(f"{outcome.stopped} No file was saved."))
        saved, notes = _save(user, outcome)
        links = tuple((file.name, file.download_path) for file in saved)
        if outcome.status:
            raise ToolError(
                "\n".join([outcome.output.failure(f"It ended with status {outcome.status}."), *notes]), links
            )
        text = "\n".join([outcome.output.text or "It ran and printed nothing.", *notes])
        return Result(text, files=links)


def without_nul(name: str, text: str) -> str:
    if "\0" in text:
        raise ToolError(f"{name} holds a NUL character, which no command can be given. Remove it.")
    return text


def _found(user: User, paths: Sequence[str]) -> list[File]:
    try:
        files = list(dict.fromkeys(workspace.find_file(user, path) for path in paths))
    except workspace.WorkspaceError as error:
        raise ToolError(str(error)) from None
    if sum(file.size for file in files) > limits.FILE_BYTES:
        raise ToolError(f"The files come to more than {limits.FILE_BYTES // limits.MIB} MiB. Give fewer.")
    return files


def _save(user: User, outcome: jail.Outcome) -> tuple[list[File], list[str]]:
    saved, left_out = [], list(outcome.left_out)
    for path, data in outcome.files.items():
        try:
            saved.append(workspace.save(user, path, data))
        except workspace.WorkspaceError as error:
            left_out.insert(0, f"{path} ({error})")
    notes = [f"[Saved to the workspace: {', '.join(file.path for file in saved)}]"] if saved else []
    if left_out:
        more = f", and {len(left_out) - _NAMED:,} more" if len(left_out) > _NAMED else ""
        notes.append(f"[Not saved: {', '.join(each[:300] for each in left_out[:_NAMED])}{more}]")
    return saved, notes
