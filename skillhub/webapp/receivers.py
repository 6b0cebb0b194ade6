from django.contrib.auth.signals import user_logged_in, user_logged_out
from django.dispatch import receiver
from django.http import HttpRequest

from skillhub.accounts import signals
from skillhub.accounts.models import Notification, User
from skillhub.accounts.sessions import browser_of
from skillhub.webapp import pushing
from skillhub.webapp.models import Device


@receiver(signals.notified)
def push(notifications: list[Notification], **_: object) -> None:
    pushing.queue(notifications)


@receiver(user_logged_out)
def end_with_the_session(request: HttpRequest, **_: object) -> None:
    if browser := browser_of(request):
        Device.objects.filter(browser=browser).delete()


@receiver(user_logged_in)
def end_for_the_last_user(request: HttpRequest, user: User, **_: object) -> None:
    """Their session may have run out, so that they never signed out."""
    if browser := browser_of(request):
        Device.objects.filter(browser=browser).exclude(user=user).delete()


@receiver(signals.shut_out)
def end_everywhere(user: User, spared: str, **_: object) -> None:
    user.devices.exclude(browser=spared).delete()
