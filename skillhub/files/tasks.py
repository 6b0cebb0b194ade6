from skillhub.core.queue import celery
from skillhub.files import reading


@celery.task(name="read_files")
def read_files(_content_id: int) -> None:
    """Reads whatever has waited longest, which need not be the content that the message is about."""
    reading.work()
