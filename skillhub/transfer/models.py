import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy

from skillhub.core.fields import EncryptedText, ExactJSON


class State(models.TextChoices):
    RECEIVING = "receiving"
    READING = "reading", gettext_lazy("Reading")
    READY = "ready"
    IMPORTING = "importing", gettext_lazy("Importing")
    DONE = "done"
    FAILED = "failed"
    DISCARDED = "discarded"


WORKING = (State.READING, State.IMPORTING)


class Kind(models.TextChoices):
    SKILL = "skill"
    TOOL = "tool"
    FAILURE = "failure"


class Clash(models.TextChoices):
    NONE = ""
    UNCHANGED = "unchanged"  # The user has this very thing.
    REPEATED = "repeated"  # This very thing came earlier in the import.
    SAME_SOURCE = "same-source"
    OWN = "own"
    BUILT_IN = "built-in"
    BATCH = "batch"


COPIES = (Clash.UNCHANGED, Clash.REPEATED)
NAME_CLASHES = (Clash.SAME_SOURCE, Clash.OWN, Clash.BUILT_IN, Clash.BATCH)


class Choice(models.TextChoices):
    ADD = "add"
    REPLACE = "replace"
    SKIP = "skip"


class Outcome(models.TextChoices):
    NONE = ""
    ADDED = "added", gettext_lazy("Added")
    UPDATED = "updated", gettext_lazy("Updated")
    UNCHANGED = "unchanged", gettext_lazy("Unchanged")
    SKIPPED = "skipped", gettext_lazy("Skipped")
    FAILED = "failed", gettext_lazy("Failed")


class Import(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    label = models.CharField(max_length=200, default="")
    is_download = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.READING)
    problem = models.TextField(blank=True)
    confirmed = models.BooleanField(default=False)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    worker = models.UUIDField(null=True)
    lost_workers = models.PositiveSmallIntegerField(default=0)
    touched_at = models.DateTimeField(default=timezone.now)

    # What to read, kept only until it has been read: an address, which may hold a key, or each upload's path and size.
    address = EncryptedText(blank=True)
    listing = ExactJSON(default=list)

    @property
    def is_working(self) -> bool:
        return self.state in WORKING


class Chunk(models.Model):
    """Part of the uploaded files, laid end to end. A worker may share no disk with the web process."""

    job = models.ForeignKey(Import, models.CASCADE, related_name="chunks")
    data = models.BinaryField()


class Item(models.Model):
    """One thing that was found, what is to be done with it, and what came of that."""

    job = models.ForeignKey(Import, models.CASCADE, related_name="items", db_index=False)
    position = models.PositiveIntegerField()
    kind = models.CharField(max_length=7, choices=Kind)
    clash = models.CharField(max_length=11, choices=Clash, blank=True)
    choice = models.CharField(max_length=7, choices=Choice, default=Choice.SKIP)
    outcome = models.CharField(max_length=9, choices=Outcome, blank=True)
    has_warnings = models.BooleanField(default=False)
    # The skill that it clashes with, and later the one that it became. Either may be deleted meanwhile.
    skill_id = models.BigIntegerField(null=True)
    name = models.TextField(blank=True)
    slug = models.CharField(max_length=64, blank=True)
    free_slug = models.CharField(max_length=64, blank=True)  # Its slug if it is added beside what is there.
    path = models.TextField(blank=True)
    source = models.TextField(blank=True)  # Of a tool: its method and origin, or its command.
    problem = models.TextField(blank=True)
    line = models.PositiveIntegerField(null=True)  # Of the problem.

    description = models.TextField(blank=True)
    badge = models.CharField(max_length=7, blank=True)
    tools = ExactJSON(default=list)  # Each listed name, and whether it asks first: None if no tool has that name.
    warnings = ExactJSON(default=list)
    text_only = models.BooleanField(default=False)  # It came as a lone file, so it says nothing of bundled files.
    manifest = ExactJSON(default=dict)
    definition = EncryptedText(blank=True)  # A tool, as JSON. Its address may hold a key.
    text = models.TextField(blank=True)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["job", "position"], name="one_item_a_position")]


class BundledFile(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, related_name="files")
    path = models.TextField()
    data = models.BinaryField()
