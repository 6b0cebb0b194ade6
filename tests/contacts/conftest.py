import json
import uuid

import pytest

from skillhub.personal import permissions
from skillhub.personal.contacts import details, transfer
from skillhub.personal.contacts.access import book_of
from skillhub.personal.models import Kind
from skillhub.tools.base import ToolContext
from skillhub.tools.contacts import TOOLS
from tests.apps.conftest import _instance, ada, join  # noqa: F401


class Contacts:
    """A user's contacts, with the tools used as a chat would."""

    def __init__(self, user, dav=None):
        self.user, self.dav, self.tools = user, dav, {tool.verb: tool for tool in TOOLS}
        permissions.grant(user, Kind.CONTACTS)

    @property
    def book(self):
        return book_of(self.user)

    def load(self, *cards):
        data = b"".join(each if isinstance(each, bytes) else each.encode() for each in cards)
        return tuple(vars(transfer.import_file(self.book, data)).values())

    def all(self):
        """Read afresh, from the server if there is one."""
        self.book.refresh()
        return [details.of_card(each.card) for each in self.book.rows.order_by("order", "numbers")]

    def plan(self, verb, **arguments):
        return self.tools[verb].checked_plan(self.user, arguments)

    def carry_out(self, verb, plan, call_id=None):
        return self.tools[verb].run(ToolContext(call_id or uuid.uuid4(), 30, self.user), plan.arguments)

    def remarks(self, verb, plan):
        return self.tools[verb].remarks(ToolContext(uuid.uuid4(), 30, self.user), plan.arguments)

    def run(self, verb, **arguments):
        return self.carry_out(verb, self.plan(verb, **arguments))

    def found(self, **arguments):
        return [json.loads(line) for line in self.run("search", **arguments).splitlines()[1:]]


@pytest.fixture
def own(ada):  # noqa: F811
    return Contacts(ada)


@pytest.fixture
def remote(ada, dav):  # noqa: F811
    dav.connect(ada)
    return Contacts(ada, dav)


@pytest.fixture(params=["own", "remote"])
def contacts(request):
    (contacts := request.getfixturevalue(request.param)).book.refresh()
    return contacts
