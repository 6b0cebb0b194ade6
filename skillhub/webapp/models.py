from django.conf import settings
from django.db import models
from django.utils import timezone

from skillhub.accounts.models import Notification
from skillhub.core.fields import EncryptedText


class PushKey(models.Model):
    """The one VAPID key. Every subscription is bound to it, so it is never replaced."""

    pem = EncryptedText()


class Device(models.Model):
    """A browser that gets its user's notifications as pushes."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="devices")
    browser = models.CharField(max_length=32, unique=True)  # Its cookie, which outlasts its session.
    label = models.CharField(max_length=100)
    endpoint = EncryptedText()
    endpoint_digest = models.CharField(max_length=64, unique=True)
    public_key = models.CharField(max_length=100)
    secret = EncryptedText()
    created_at = models.DateTimeField(auto_now_add=True)
    reached_at = models.DateTimeField(null=True, blank=True)
    problem = models.CharField(max_length=500, blank=True)  # With the latest push.


class Push(models.Model):
    """A notification that a device's push service has yet to accept."""

    device = models.ForeignKey(Device, models.CASCADE)
    notification = models.ForeignKey(Notification, models.CASCADE)
    tries = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now, db_index=True)  # While it is being sent, the end of the lease.
