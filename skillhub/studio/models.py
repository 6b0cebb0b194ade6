from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.chat.models import Chat
from skillhub.connectors.models import ChatModel
from skillhub.library.models import Draft


class Brief(models.Model):
    """A request that a model write a draft. The row goes once it has."""

    draft = models.OneToOneField(Draft, models.CASCADE, primary_key=True)
    text = models.TextField(blank=True)
    chat = models.ForeignKey(Chat, models.CASCADE, null=True)  # To learn from, in place of `text`.
    model = models.ForeignKey(ChatModel, models.SET_NULL, null=True)
    written = models.TextField(blank=True)  # So far.
    error = models.TextField(blank=True)
    due_at = models.DateTimeField()  # Renewed while a process is writing.

    @property
    def problem(self) -> str:
        return self.error or (_("The server stopped while writing.") if self.due_at < timezone.now() else "")
