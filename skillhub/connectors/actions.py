from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.connectors import access
from skillhub.connectors.models import ChatModel, Download
from skillhub.core.errors import unique_or
from skillhub.core.queue import enqueue_on_commit
from skillhub.providers import api_at, normalise_base_url

STALLED_AFTER = timedelta(seconds=45)


def add_server_model(url: str, key: str, name: str, api: str) -> None:
    changes = {"key": key, "api": api}
    ChatModel.objects.update_or_create(source=ChatModel.Source.SERVER, url=url, name=name, defaults=changes)


def add_model_file(name: str) -> None:
    if name not in access.unused_model_files():
        raise ValidationError(_("There is no unused file named %(name)s in the models folder.") % {"name": name})
    ChatModel.objects.get_or_create(source=ChatModel.Source.BUILT_IN, name=name)


def change_model(model: ChatModel, **changes: Any) -> None:
    with unique_or("name", _("That model at that address is already in the list.")):
        ChatModel.objects.filter(pk=model.pk).update(**changes)


def make_default(model: ChatModel) -> None:
    change_model(model, made_default_at=timezone.now())


def remove_model(model: ChatModel) -> None:
    model.delete()


def environment_model() -> dict[str, str] | None:
    """The columns of the model that this process's environment names."""
    if not settings.MODEL_URL:
        return None
    try:
        url = normalise_base_url(settings.MODEL_URL)
    except ValueError as error:
        raise ImproperlyConfigured(f"SKILLHUB_MODEL_URL: {error}") from None
    if (api := settings.MODEL_API.lower() or api_at(settings.MODEL_URL)) not in ChatModel.Api.values:
        raise ImproperlyConfigured(f"SKILLHUB_MODEL_API must be one of: {', '.join(ChatModel.Api.values)}.")
    return {"url": url, "name": settings.MODEL_NAME, "key": settings.MODEL_KEY, "api": api}


def sync_environment_model() -> None:
    rows = ChatModel.objects.filter(source=ChatModel.Source.ENVIRONMENT)
    if not (values := environment_model()):
        rows.delete()
    elif not rows.update(**values):
        ChatModel.objects.create(source=ChatModel.Source.ENVIRONMENT, made_default_at=timezone.now(), **values)


@transaction.atomic
def start_download() -> None:
    download, created = Download.objects.get_or_create(
        path=settings.BUILT_IN_MODEL, defaults={"touched_at": timezone.now()}
    )
    if created or download.error:
        _queue(download.pk)


def cancel_download() -> None:
    """The part already fetched stays, and a later download goes on from there."""
    Download.objects.all().delete()


def restart_stalled_downloads() -> None:
    for download in Download.objects.filter(error="", touched_at__lt=timezone.now() - STALLED_AFTER):
        _queue(download.pk)


def _queue(download_id: int) -> None:
    Download.objects.filter(pk=download_id).update(error="", worker=None, touched_at=timezone.now())
    enqueue_on_commit("download_model", download_id)
