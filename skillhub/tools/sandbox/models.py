from django.conf import settings
from django.db import models

from skillhub.core.fields import ExactJSON


class ShellTool(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    name = models.CharField(max_length=64)
    key = models.CharField(max_length=64)  # The name as skills match it.
    description = models.TextField(blank=True)
    command = models.TextField()
    parameters = ExactJSON()
    takes_files = models.BooleanField(default=False)
    version = models.PositiveIntegerField(default=1)
    deleted_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["key"]
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "key"], condition=models.Q(deleted_at=None), name="one_shell_tool_a_name"
            )
        ]
