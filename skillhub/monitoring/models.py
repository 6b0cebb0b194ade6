from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    WEB = "web", _("Web")
    WORKER = "worker", _("Worker")


class Process(models.Model):
    """What a process last said of itself. It takes the row away when it stops in good order."""

    id = models.CharField(max_length=16, primary_key=True)  # As on its lines in the log.
    role = models.CharField(max_length=8, choices=Role)
    host = models.CharField(max_length=255)
    pid = models.PositiveIntegerField()
    version = models.CharField(max_length=64)
    started_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField()
    memory = models.PositiveBigIntegerField()
    cpu_seconds = models.FloatField()
    sockets = models.PositiveIntegerField(default=0)
    disk_free = models.PositiveBigIntegerField()  # Where its data folder is.
    disk_size = models.PositiveBigIntegerField()
    embedding = models.CharField(max_length=16, blank=True)  # The state of its embedding model.

    class Meta:
        ordering = ["role", "host", "started_at"]


class Total(models.Model):
    """The sum of one series of `core.metrics` over all processes, past and present."""

    series = models.TextField(primary_key=True)  # As JSON.
    value = models.FloatField()


class Failure(models.Model):
    """How often something went wrong in one hour. It says nothing of who met it, or in what."""

    hour = models.DateTimeField()
    cause = models.CharField(max_length=32)
    count = models.PositiveBigIntegerField()
    last_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["hour", "cause"], name="one_count_an_hour")]
