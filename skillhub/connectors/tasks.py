import time
import uuid

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from skillhub.connectors import weights
from skillhub.connectors.models import ChatModel, Download
from skillhub.core.queue import celery, stopping


@celery.task(name="download_model")
def download_model(download_id: int) -> None:
    me = uuid.uuid4()
    if not Download.objects.filter(pk=download_id, worker=None).update(worker=me, touched_at=timezone.now()):
        return
    mine = Download.objects.filter(pk=download_id, worker=me)
    download, reported = mine.get(), 0.0
    try:
        for received, size in weights.fetch(
            settings.MODEL_HUB, download.path, settings.MODELS_DIR / download.file_name
        ):
            if stopping.is_set():
                return
            if time.monotonic() - reported > 0.25:
                reported = time.monotonic()
                if not mine.update(received=received, size=size, touched_at=timezone.now()):
                    return  # Cancelled, or handed to another worker.
    except weights.DownloadFailed as error:
        mine.update(error=str(error))
        return
    with transaction.atomic():
        ChatModel.objects.get_or_create(source=ChatModel.Source.BUILT_IN, name=download.file_name)
        Download.objects.filter(pk=download_id).delete()
