from collections.abc import Iterator

from django.db.models import F

from skillhub.accounts.models import User
from skillhub.files.models import Attachment, Chunk, File
from skillhub.people.batches import each_of
from skillhub.people.export.archive import Entry


def files(user: User) -> Iterator[Entry]:
    for file in each_of(File.objects.filter(owner=user)):
        folder = f"deleted/files/{file.deleted_with}" if file.deleted_at else "files"
        yield (f"{folder}/{file.path}", _bytes(file.content_id)) if file.content_id else (f"{folder}/{file.path}/", [])
    for attachment in each_of(Attachment.objects.filter(file__owner=user).exclude(content=F("file__content"))):
        yield f"attachments/{attachment.pk}/{attachment.name}", _bytes(attachment.content_id)


def _bytes(content_id: int) -> Iterator[bytes]:
    return (bytes(chunk.data) for chunk in each_of(Chunk.objects.filter(content=content_id), 1))
