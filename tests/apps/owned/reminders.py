import uuid

from skillhub.personal.reminders import actions


def ids(ada):
    return {"reminder_id": actions.create(ada, actions.Change(title="Call Bo"), uuid.uuid4()).pk}
