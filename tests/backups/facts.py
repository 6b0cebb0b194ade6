"""What every sample holds, and the check of it through the product. Earlier versions' must go on passing."""

import base64
import hashlib
import re
import sqlite3
from contextlib import closing

from cryptography.fernet import Fernet, MultiFernet

from tests.support.people import Chat, Person, states, texts

ADA, ACCESS_TOKEN = "ada@example.com", "sample-access-token"
QUESTION, ANSWER = "Where is the lighthouse?\n\t\\N 'é' 🙂", "Past the **harbour**."
BINARY = bytes(range(256)) * 4


def use_everything(hub, facts, service):
    ada = Person(hub, ADA, facts["token"])
    assert ada.pages.get("/admin/people").status_code == 200
    for words in ("parasol", "会议"):
        assert facts["skill"] in [each["id"] for each in ada.ok("GET", f"skills?q={words}")["items"]]
    for number, words in enumerate(("Pack light", "Bring a parasol"), 1):
        version = f"skills/{facts['skill']}/versions/{number}"
        assert words in ada.ok("GET", version)["text"]
        assert ada.api("GET", f"{version}/file?path=map.bin").content == BINARY
    assert ada.pages.get(f"/files/{facts['file']}/download").content == BINARY
    assert facts["talk"] in ada.api("GET", "chats/search?q=harbour").text
    assert ada.add_skill("# New\nA skill.") > facts["last_skill"]
    assert texts(Chat(ada, facts["talk"]).send("Thanks")) == [QUESTION, ANSWER, "Thanks", "All done."]

    waiting = Chat(ada, facts["waiting"])
    state = waiting.read()
    assert (states(state), service.received) == (["pending"], [])
    assert states(waiting.approve(state["calls"][0])) == ["done"]
    (request,) = service.received
    assert (request.headers["Authorization"], request.body["summary"]) == (f"Bearer {ACCESS_TOKEN}", "Dentist")
    assert "Traceback" not in hub.log
    return ada


def contents(folder, keys=None):
    """Every row of an embedded instance, with its secrets decrypted. None of Skillhub's code takes part."""
    keys = keys or (folder / "secret.key").read_text().split()
    digests = [hashlib.sha256(f"skillhub.secrets:{key}".encode()).digest() for key in keys]
    fernet = MultiFernet([Fernet(base64.urlsafe_b64encode(each)) for each in digests])

    def plain(value):
        is_secret = isinstance(value, str) and value.startswith("gAAAAA")
        return [fernet.decrypt(each) for each in value.split()] if is_secret else value

    with closing(sqlite3.connect(folder / "skillhub.sqlite3")) as database:
        names = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        found = {
            name: sorted(([*map(plain, row)] for row in database.execute(f'SELECT * FROM "{name}"')), key=repr)
            for name in names
            if not re.fullmatch(r"\w+_words_(data|idx|content|docsize|config)", name)  # FTS5's own.
        }
        indexed = database.execute("SELECT rowid, words FROM library_words ORDER BY rowid")
        return found | {"library_words": [(skill, sorted(words.split())) for skill, words in indexed]}
