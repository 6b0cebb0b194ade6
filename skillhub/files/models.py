import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from skillhub.files import paths


class State(models.TextChoices):
    UNREAD = "unread"  # Nobody has asked for its text.
    QUEUED = "queued"
    READING = "reading"
    READ = "read"
    FAILED = "failed"


class Content(models.Model):
    """Bytes that never change, and how far reading them has got. Copies of a file share one."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    size = models.PositiveIntegerField()
    state = models.CharField(max_length=7, choices=State, default=State.UNREAD, db_index=True)
    needs_ocr = models.BooleanField(default=False)
    problem = models.TextField(blank=True)
    worker = models.UUIDField(null=True)
    lost_workers = models.PositiveSmallIntegerField(default=0)
    touched_at = models.DateTimeField(default=timezone.now)


class Chunk(models.Model):
    """Part of the bytes, in the order of ids. Processes share no disk, and a download holds one part at a time."""

    content = models.ForeignKey(Content, models.CASCADE, related_name="chunks")
    data = models.BinaryField()


class Extract(models.Model):
    """What was read from a content."""

    content = models.OneToOneField(Content, models.CASCADE, primary_key=True, related_name="extract")
    notice = models.TextField(blank=True)  # What was left out, or guessed.
    image_type = models.CharField(max_length=10, blank=True)
    thumbnail = models.BinaryField(default=b"")
    image = models.BinaryField(default=b"")
    text = models.TextField(blank=True)


class File(models.Model):
    """A file, or a folder if it has no content."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    path = models.TextField()
    key = models.TextField()
    folder_key = models.TextField(blank=True)
    content = models.ForeignKey(Content, models.CASCADE, null=True, related_name="files")
    size = models.PositiveIntegerField(default=0)
    changed_at = models.DateTimeField(default=timezone.now)
    deleted_at = models.DateTimeField(null=True)
    deleted_with = models.UUIDField(null=True)  # The folder whose deletion took it along, or itself.
    was_replaced = models.BooleanField(default=False)  # It holds what another file held before a write.

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "key"], condition=models.Q(deleted_at=None), name="one_file_a_path"
            )
        ]
        indexes = [models.Index(fields=["owner", "folder_key"])]

    @property
    def name(self) -> str:
        return paths.name(self.path)

    @property
    def is_folder(self) -> bool:
        return self.content_id is None

    @property
    def download_path(self) -> str:
        return reverse("files:download", args=[self.pk])

    def place_at(self, path: str) -> "File":
        self.path, self.key, self.folder_key = path, paths.key(path), paths.key(paths.parent(path))
        return self


class Attachment(models.Model):
    """A file as it was when it was attached to a message. It outlasts a write to the file, but not its deletion."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    file = models.ForeignKey(File, models.CASCADE, related_name="attachments")
    content = models.ForeignKey(Content, models.CASCADE, related_name="attachments")
    name = models.TextField()
    is_sent = models.BooleanField(default=False)
