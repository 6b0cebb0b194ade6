"""What each change to the workspace would do, in words for its card."""

from django.db.models import Count, Sum
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from skillhub.accounts.models import User
from skillhub.engine.policy import Effects
from skillhub.engine.schema import Json
from skillhub.files import arranging, paths, trash, workspace
from skillhub.files.errors import WorkspaceError
from skillhub.files.models import File
from skillhub.tools.base import Plan

DOCUMENTS = "Documents"
_NOT_TEXT = (".pdf", ".docx", ".xlsx", ".pptx", ".doc", ".xls", ".ppt")


def size_in_words(size: int) -> str:
    return filesizeformat(size).replace("\xa0", " ")  # A card marks a no-break space as a hidden character.


def text_path(typed: str) -> str:
    if (path := paths.named(typed)).lower().endswith(_NOT_TEXT):
        raise WorkspaceError(f"write_file writes plain text, which would not open as {path}. Use generate_document.")
    return path


def document_path(title: str, ending: str) -> str:
    return paths.join(DOCUMENTS, paths.name_from(title.removesuffix(f".{ending}"), f".{ending}"))


def write(user: User, arguments: Json, effects: Effects) -> Plan:
    """`replace` is settled now, so that a card that promised a new file never replaces one that turns up later."""
    path = text_path(arguments["path"])
    old = workspace.find_file(user, path) if arguments.get("replace", True) and workspace.at(user, path) else None
    if old:
        text = _("Replaces %(path)s (%(size)s). What it holds now can be restored on the Files page for a day.")
        summary = text % {"path": old.path, "size": size_in_words(old.size)}
    else:
        summary = _("Makes the new file %(path)s.") % {"path": workspace.free_path(user, path)}
    return Plan(summary, effects, arguments=arguments | {"replace": bool(old)})


def make_folder(user: User, arguments: Json, effects: Effects) -> Plan:
    return Plan(_("Makes the folder %(path)s.") % {"path": paths.named(arguments["path"])}, effects)


def move(user: User, arguments: Json, effects: Effects) -> Plan:
    return _transfer(user, arguments, effects, moving=True)


def copy(user: User, arguments: Json, effects: Effects) -> Plan:
    return _transfer(user, arguments, effects, moving=False)


def _transfer(user: User, arguments: Json, effects: Effects, *, moving: bool) -> Plan:
    source = workspace.find(user, arguments["from"])
    path = arranging.destination(source, arguments["to"], moving=moving)
    text = _("Moves %(what)s to %(path)s.") if moving else _("Copies %(what)s to %(path)s.")
    return Plan(text % {"what": _extent(source), "path": path}, effects)


def delete(user: User, arguments: Json, effects: Effects) -> Plan:
    text = _("Deletes %(what)s. It can be restored on the Files page for a day.")
    return Plan(text % {"what": _extent(workspace.find(user, arguments["path"]))}, effects)


def document(user: User, arguments: Json, effects: Effects) -> Plan:
    path = workspace.free_path(user, document_path(arguments["title"], arguments["format"]))
    return Plan(_("Makes the new file %(path)s.") % {"path": path}, effects)


def _extent(file: File) -> str:
    if not file.is_folder:
        return f"{file.path} ({size_in_words(file.size)})"
    inside = trash.taken_along(file).aggregate(files=Count("content"), bytes=Sum("size"))
    text = ngettext(
        "the folder %(path)s with %(count)s file (%(size)s)",
        "the folder %(path)s with %(count)s files (%(size)s)",
        inside["files"],
    )
    return text % {"path": file.path, "count": f"{inside['files']:,}", "size": size_in_words(inside["bytes"])}
