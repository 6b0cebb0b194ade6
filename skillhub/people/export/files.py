from collections.abc import Iterator

from django.db.models import F

from skillhub.accounts.models import User
from skillhub.files.models import Attachment, File
from skillhub.files.workspace import pieces_of
from skillhub.people.batches import each_of
from skillhub.people.export.archive import Entry


def files(user: User) -> Iterator[Entry]:
    for file in each_of(File.objects.filter(owner=user)):
        folder = f"deleted/files/{file.deleted_with}" if file.deleted_at else "files"
        if file.content_id:
            yield f"{folder}/{file.path}", pieces_of(file.content_id)
        else:
            yield f"{folder}/{file.path}/", []
    for attachment in each_of(Attachment.objects.filter(file__owner=user).exclude(content=F("file__content"))):
        yield f"attachments/{attachment.pk}/{attachment.name}", pieces_of(attachment.content_id)
