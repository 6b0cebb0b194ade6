from skillhub.core.queue import celery
from skillhub.webapp import pushing


@celery.task(name="send_push")
def send_push(push_id: int) -> None:
    pushing.send(push_id)
