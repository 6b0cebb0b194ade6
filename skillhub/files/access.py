from django.db.models import F, QuerySet

from skillhub.accounts.models import User
from skillhub.files.models import Attachment, File


def own_files(user: User) -> QuerySet[File]:
    return File.objects.filter(owner=user, deleted_at=None)


def deletions(user: User) -> QuerySet[File]:
    """What can be restored. A deleted folder stands for all that was in it."""
    return File.objects.filter(owner=user, deleted_with=F("pk"))


def own_attachments(user: User) -> QuerySet[Attachment]:
    return Attachment.objects.filter(file__owner=user, file__deleted_at=None)
