from skillhub.core.queue import celery
from skillhub.personal.reminders import copying


@celery.task(name="copy_task_list")
def copy_task_list(user_id: int) -> None:
    copying.refresh_unasked(user_id)
