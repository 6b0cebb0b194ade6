"""The user's files. The names and arguments are AnyLM's, so that its skills work unchanged."""

from collections.abc import Sequence
from typing import Annotated

from django.utils.translation import gettext_lazy
from pydantic import Field

from skillhub.accounts.models import User
from skillhub.core.text import storable
from skillhub.engine.policy import Effects
from skillhub.engine.schema import Json
from skillhub.files import arranging, documents, reading, trash, workspace
from skillhub.files.errors import WorkspaceError
from skillhub.files.models import File
from skillhub.tools import workspace_plans as plans
from skillhub.tools.base import Plan, Result, Tool, ToolContext, ToolError, part_of
from skillhub.tools.functions import FunctionTool

READS = Effects(reads_private=True, returns_outside=True, origin="files")
WRITES = Effects(risky=True, writes=True, in_order=True, origin="files")
SLOW_SECONDS = 120  # For OCR, and for typesetting.

Path = Annotated[str, Field(description="From the top of the workspace, such as Notes/plan.md")]
Folder = Annotated[str, Field(description="A folder. Leave it out for the top of the workspace")]
Offset = Annotated[int, Field(description="Characters to skip, to read on in a long result", ge=0)]
Source = Annotated[str, Field(alias="from", title="From", description="The file or folder")]
Target = Annotated[str, Field(description="Its whole new path, or a folder to put it in")]


class FileTool(FunctionTool):
    @property
    def seconds(self) -> float:
        return (
            max(super().seconds, SLOW_SECONDS) if self._function in (read_file, generate_document) else super().seconds
        )

    def plan(self, user: User, arguments: Json) -> Plan:
        try:
            return super().plan(user, arguments)
        except WorkspaceError as error:
            raise ToolError(str(error)) from None

    def run(self, context: ToolContext, arguments: Json) -> str | Result:
        try:
            return super().run(context, arguments)
        except WorkspaceError as error:
            raise ToolError(str(error)) from None


def read_file(context: ToolContext, path: Path, offset: Offset = 0) -> str:
    """Read the text of one of the user's files: text, CSV, PDF, Word, Excel, PowerPoint or a picture."""
    text = reading.text_of(workspace.find_file(context.user, path), context.seconds)
    return part_of(text, offset) or "The file holds no text."


def list_directory(context: ToolContext, path: Folder = "", offset: Offset = 0) -> str:
    """List the files and folders in a folder of the user's workspace."""
    files = list(workspace.children(context.user, workspace.folder_path(context.user, path)))
    return part_of(_listing(files), offset) or "The folder is empty."


def find_files(
    context: ToolContext,
    query: Annotated[str, Field(description="Words of the name, or a pattern such as *.pdf")],
    path: Folder = "",
    offset: Offset = 0,
) -> str:
    """Find the user's files and folders by name, at any depth. It does not look inside files."""
    files = workspace.search(context.user, workspace.folder_path(context.user, path), query)
    return part_of(_listing(list(files)), offset) or "No name matches. Try fewer words, or list_directory."


def write_file(
    context: ToolContext,
    path: Path,
    content: Annotated[str, Field(description="All of the file's text")],
    replace: Annotated[bool, Field(title="Replace a file of that name", description="Normally left out")] = True,
) -> Result:
    """Write a text file in the user's workspace, replacing any at that path. Missing folders are made."""
    return _written(workspace.save(context.user, plans.text_path(path), storable(content).encode(), replace=replace))


def create_directory(context: ToolContext, path: Path) -> str:
    """Make a folder in the user's workspace."""
    return f"The folder {workspace.make_folder(context.user, path)} is there."


def move_path(context: ToolContext, source: Source, to: Target) -> str:
    """Move or rename a file or folder. It never replaces another."""
    path = arranging.destination(workspace.find(context.user, source), to, moving=True)
    return f"Moved to {arranging.move(context.user, source, path).path}."


def copy_path(context: ToolContext, source: Source, to: Target) -> str | Result:
    """Copy a file or folder. It never replaces another."""
    path = arranging.destination(workspace.find(context.user, source), to, moving=False)
    copy = arranging.copy(context.user, source, path)
    return f"Copied to {copy.path}." if copy.is_folder else _written(copy)


def delete_path(context: ToolContext, path: Path) -> str:
    """Delete a file, or a folder and all that is in it."""
    return f"Deleted {trash.delete(context.user, path).path}. For a day, the user can restore it on the Files page."


def generate_document(
    context: ToolContext,
    format: documents.Format,  # noqa: A002
    title: Annotated[str, Field(description="Also the file's name", min_length=1, max_length=200)],
    content: Annotated[
        str,
        Field(
            description="Markdown. In pptx each heading starts a slide; in xlsx each table is a sheet; no emoji in pdf",
            max_length=documents.MAX_CONTENT,
        ),
    ],
) -> Result:
    """Make a PDF, Word, PowerPoint, Excel or Markdown file for the user to download."""
    data = documents.generate(format, title, content, seconds=context.seconds)
    return _written(workspace.save(context.user, plans.document_path(title, format), data))


def _listing(files: Sequence[File]) -> str:
    return "\n".join(f"{file.path}/" if file.is_folder else _described(file) for file in files)


def _described(file: File) -> str:
    return f"{file.path} ({plans.size_in_words(file.size)}, changed {file.changed_at:%Y-%m-%d %H:%M} UTC)"


def _written(file: File) -> Result:
    text = f"Saved {file.path} ({plans.size_in_words(file.size)}). The user has been shown a link to download it."
    return Result(text, files=((file.name, file.download_path),))


TOOLS: list[Tool] = [
    FileTool(read_file, gettext_lazy("Read a file"), READS),
    FileTool(list_directory, gettext_lazy("List a folder"), READS),
    FileTool(find_files, gettext_lazy("Find files"), READS),
    FileTool(write_file, gettext_lazy("Write a file"), WRITES, plans.write),
    FileTool(create_directory, gettext_lazy("Make a folder"), WRITES, plans.make_folder),
    FileTool(move_path, gettext_lazy("Move or rename"), WRITES, plans.move),
    FileTool(copy_path, gettext_lazy("Copy a file or folder"), WRITES, plans.copy),
    FileTool(delete_path, gettext_lazy("Delete a file or folder"), WRITES, plans.delete),
    FileTool(generate_document, gettext_lazy("Make a document"), WRITES, plans.document),
]
