"""Deleting, restoring, and removing for good."""

from datetime import datetime
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.core.undo import UNDO_PERIOD
from skillhub.files import access, arranging, paths, workspace
from skillhub.files.errors import WorkspaceError
from skillhub.files.models import Content, File


def taken_along(file: File) -> QuerySet[File]:
    """The file, or the folder and all that is in it."""
    return access.own_files(file.owner).filter(Q(pk=file.pk) | Q(key__startswith=f"{file.key}/"))


def delete(user: User, path: str) -> File:
    with workspace.changing(user):
        file = workspace.find(user, path)
        taken_along(file).update(deleted_at=timezone.now(), deleted_with=file.pk)
    return file


def restore(user: User, file_id: UUID) -> File:
    """To where it was. If something else has its name by now, it gets a number."""
    with workspace.changing(user):
        if not (file := access.deletions(user).filter(pk=file_id).first()):
            raise WorkspaceError(_("That was already restored, or is gone for good."))
        path = workspace.free_path(user, workspace.with_folders(user, paths.clean(file.path)))
        together = File.objects.filter(owner=user, deleted_with=file.pk)
        arranging.relocate(file, together.exclude(pk=file.pk), path)
        file.save()
        together.update(deleted_at=None, deleted_with=None, was_replaced=False)
    return file


def empty(user: User, *, up_to: datetime) -> None:
    with workspace.changing(user):
        File.objects.filter(owner=user, deleted_at__lte=up_to).only("pk").delete()
    # Nothing can come to use these again. One at a time, because SQLite has one writer and chats are waiting for it.
    for content in list(Content.objects.filter(owner=user, files=None, attachments=None).only("pk")):
        content.delete()


def purge_deleted_files() -> None:
    up_to = timezone.now() - UNDO_PERIOD
    for user in User.objects.filter(pk__in=File.objects.filter(deleted_at__lte=up_to).values("owner")):
        empty(user, up_to=up_to)
