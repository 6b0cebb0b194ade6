from typing import ClassVar
from zoneinfo import ZoneInfo

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _


def unconfirmed(email: str) -> str:
    return _("%(email)s, unconfirmed") % {"email": email}


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email=(username or "").strip().lower())


class User(AbstractBaseUser):
    email = models.EmailField(unique=True)  # Always in lower case.
    # False when only they say that it is theirs. Grant such a user nothing because of their address.
    address_confirmed = models.BooleanField(default=True)
    name = models.CharField(max_length=100, blank=True)
    is_admin = models.BooleanField(default=False)
    is_active = models.BooleanField(default=True)
    # Each follows the browser until the user chooses one. Work done for them in the background needs it stored.
    time_zone = models.CharField(max_length=64, default="UTC")
    time_zone_is_chosen = models.BooleanField(default=False)
    language = models.CharField(max_length=35, default="en")  # Skills may have one that the interface lacks.
    language_is_chosen = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects: ClassVar[UserManager] = UserManager()
    USERNAME_FIELD = EMAIL_FIELD = "email"

    def __str__(self) -> str:
        """Anyone can take any name, so the address stands beside it."""
        address = self.email if self.address_confirmed else unconfirmed(self.email)
        return f"{self.name} ({address})" if self.name else address

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)
    name = models.CharField(max_length=100, blank=True)
    scopes = models.CharField(max_length=200, default="*")  # Separated by spaces.
    expires_at = models.DateTimeField(null=True, blank=True)
    last_used_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.name} skh_…{self.ending}".strip()

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class Tries(models.Model):
    """A count that a limit applies to. In a cache, a flood of other keys would push it out."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.PositiveIntegerField(default=0)
    ends_at = models.DateTimeField(db_index=True)


class Instance(models.Model):
    """The one row of facts about this installation."""

    # Known text, encrypted: a process with the wrong key must stop rather than write secrets that others cannot read.
    key_check = models.TextField()
    has_administrator = models.BooleanField(default=False)
    sign_up_open = models.BooleanField(default=False)
    sign_up_domains = models.TextField(blank=True)  # Separated by spaces. If any, open sign-up is for these alone.
    keep_chats_days = models.PositiveIntegerField(null=True, blank=True)  # None: for ever.


class Notification(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="notifications", db_index=False)
    text = models.CharField(max_length=500)
    path = models.CharField(max_length=500)
    created_at = models.DateTimeField(auto_now_add=True)
    read = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["user", "read"], name="unread_notifications")]
