"""A real CalDAV and CardDAV server, as a process of its own.

The fixture `dav` gives a new account on it. `dav.connect(user)` makes Skillhub use it, in tests inside this process.
With a running instance, use `DavUser(radicale).connect_on_page(person)`.
"""

import re
import subprocess
import sys
import uuid

import httpx
from django.utils import timezone

from tests.support.processes import accepts, eventually, free_port

FOLDERS = {"events": "cal", "reminders": "tasks", "contacts": "book"}
NAMES = {"events": "Home", "reminders": "Chores", "contacts": "Friends"}
_SPACES = 'xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav" xmlns:A="urn:ietf:params:xml:ns:carddav"'
_HOLDS = '<C:supported-calendar-component-set><C:comp name="{}"/></C:supported-calendar-component-set>'
_KINDS = {
    "events": "<resourcetype><collection/><C:calendar/></resourcetype>" + _HOLDS.format("VEVENT"),
    "reminders": "<resourcetype><collection/><C:calendar/></resourcetype>" + _HOLDS.format("VTODO"),
    "contacts": "<resourcetype><collection/><A:addressbook/></resourcetype>",
}


class Radicale:
    def __init__(self, folder):
        port = free_port()
        self.folder, self.host, self.url, self.passwords = folder, f"127.0.0.1:{port}", f"http://127.0.0.1:{port}", {}
        self.set_password("nobody", uuid.uuid4().hex)
        options = f"--server-hosts {self.host} --storage-filesystem-folder data --auth-type htpasswd --auth-delay 0"
        options += " --auth-htpasswd-filename users --auth-htpasswd-encryption plain"
        command = [sys.executable, "-m", "radicale", "--config", "", *options.split()]
        self.process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        eventually(lambda: accepts(port), seconds=90)

    def set_password(self, username, password):
        """Radicale reads the file at each request."""
        self.passwords[username] = password
        (self.folder / "users").write_text("".join(f"{name}:{word}\n" for name, word in self.passwords.items()))

    def close(self):
        self.process.kill()
        self.process.wait()


class DavUser:
    """Has a calendar, a task list and an address book. Its methods are what another of the user's programs does."""

    def __init__(self, server, password="plum kettle 47"):
        self.server, self.username = server, f"{uuid.uuid4().hex[:8]}@example.com"
        self.change_password(password)
        for purpose, folder in FOLDERS.items():
            self.add_collection(folder, NAMES[purpose], purpose)

    def change_password(self, password):
        self.password = password
        self.server.set_password(self.username, password)

    def add_collection(self, folder, name, purpose):
        body = f"<mkcol {_SPACES}><set><prop><displayname>{name}</displayname>{_KINDS[purpose]}</prop></set></mkcol>"
        self.request("MKCOL", f"{self.server.url}/{self.username}/{folder}/", content=body)

    def url(self, purpose):
        return f"{self.server.url}/{self.username}/{FOLDERS[purpose]}/"

    def request(self, method, url, **options):
        options |= {"auth": (self.username, self.password), "verify": False, "trust_env": False, "timeout": 60}
        return httpx.request(method, url, **options).raise_for_status()

    def put(self, purpose, name, text):
        self.request("PUT", self.url(purpose) + name, content=text)

    def delete(self, purpose, name):
        self.request("DELETE", self.url(purpose) + name)

    def items(self, purpose):
        """The text of each, by name."""
        folder = self.server.folder / "data/collection-root" / self.username / FOLDERS[purpose]
        return {path.name: path.read_text() for path in sorted(folder.iterdir()) if not path.name.startswith(".")}

    def connect(self, user, *purposes):
        """Chooses these collections for the user, or all three."""
        from skillhub.connectors.dav.models import Account

        login = {"address": self.server.url, "username": self.username, "password": self.password}
        account = Account.objects.create(user=user, preset="other", connected_at=timezone.now(), **login)
        for purpose, name in NAMES.items():
            is_chosen = purpose in (purposes or NAMES)
            account.places.create(purpose=purpose, url=self.url(purpose), name=name, is_chosen=is_chosen)
        return account

    def connect_on_page(self, person, *purposes):
        """The same for a user of a running instance."""
        login = {"address": self.server.url, "username": self.username, "password": self.password}
        page = person.submit("/connections/dav/connect", preset="other", **login).text
        choices = {purpose: re.search(rf'"(\d+)">{NAMES[purpose]}<', page)[1] for purpose in purposes or NAMES}
        assert "Saved" in person.submit("/connections/dav/choose", **choices).text
