import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone

from skillhub.core.fields import ExactJSON


class State(models.TextChoices):
    RECEIVING = "receiving"
    WORKING = "working"
    DONE = "done"
    FAILED = "failed"
    DISCARDED = "discarded"  # The sweep removes it.


class Import(models.Model):
    """One uploaded file. Its samples count from the moment that it is done."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="health_imports")
    name = models.CharField(max_length=200)
    size = models.PositiveBigIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    deleted_at = models.DateTimeField(null=True)

    state = models.CharField(max_length=10, choices=State, default=State.RECEIVING, db_index=True)
    percent = models.PositiveSmallIntegerField(default=0)
    worker = models.UUIDField(null=True)
    lost_workers = models.PositiveSmallIntegerField(default=0)
    touched_at = models.DateTimeField(default=timezone.now)
    problem = ExactJSON(default=dict)  # As `problems.in_words` takes it.

    made_at = models.DateTimeField(default=timezone.now)  # When it was exported, if it says. The later one wins.
    is_whole = models.BooleanField(default=False)  # Within its spans, it has all that each source recorded.
    spans = ExactJSON(default=dict)  # By metric and source, the first and last time.
    units = ExactJSON(default=dict)  # By metric.
    report = ExactJSON(default=dict)  # {samples, skipped, ignored, new_days, changed_days}

    class Meta:
        ordering = ["-created_at"]


class Chunk(models.Model):
    """A part of an upload, compressed, until it has been read. The web process and the worker share no disk."""

    job = models.ForeignKey(Import, models.CASCADE, related_name="chunks")
    data = models.BinaryField()


class Block(models.Model):
    """A `samples.Piece`. Imports that have the same one share it, so the next export stores only what is new."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_index=False, related_name="health_blocks")
    digest = models.CharField(max_length=64)
    imports = models.ManyToManyField(Import, related_name="blocks")
    metric = models.CharField(max_length=20)
    source = models.CharField(max_length=100, blank=True)
    variant = models.CharField(max_length=100, blank=True)
    is_dated = models.BooleanField()
    period = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "digest"], name="one_health_block_a_digest")]


class Summary(models.Model):
    """A user's days. It is only a cache: `basis` says what it was worked out from."""

    owner = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="health_summary"
    )
    basis = models.CharField(max_length=64)
    data = models.BinaryField()
