from skillhub.accounts.models import User
from skillhub.connectors.dav.collection import chosen
from skillhub.connectors.dav.models import Purpose
from skillhub.personal.contacts.books import Book
from skillhub.personal.contacts.carddav import RemoteBook


def book_of(user: User, seconds: float = 30) -> Book:
    collection = chosen(user, Purpose.CONTACTS, seconds)
    return RemoteBook(user, collection) if collection else Book(user)
