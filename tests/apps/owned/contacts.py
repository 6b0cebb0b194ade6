import uuid

from skillhub.personal.contacts import actions
from skillhub.personal.contacts.access import book_of
from skillhub.personal.contacts.details import Details


def ids(ada):
    return {"contact_id": actions.add(book_of(ada), Details("Bo Li"), uuid.uuid4()).pk}
