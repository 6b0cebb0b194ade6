"""PhoneClaw's own contacts skill, unchanged, in a whole instance."""

import pytest

from tests.skillformat.test_public_skills import DATA
from tests.support.people import states
from tests.support.radicale import DavUser

SKILL = DATA / "phoneclaw/contacts/SKILL.en.md"


@pytest.mark.skipif(not SKILL.exists(), reason="PhoneClaw's skills are not here")
@pytest.mark.parametrize("store", ["Skillhub", "CardDAV"])
def test_phoneclaws_skill_saves_asks_which_and_deletes(ada, model, radicale, store):
    def call(tool, **arguments):
        model.will_call(tool, **arguments)
        return chat.send("/contacts go on")["calls"][-1]

    if store == "CardDAV":
        DavUser(radicale).connect_on_page(ada, "contacts")
    ada.add_skill(SKILL.read_text())
    ada.submit("/privacy/contacts/allow")
    chat = ada.chat()
    assert call("contacts-search", name="张三")["result"] == "matches: 0."
    chat.approve(call("contacts-upsert", name="张三", phone="138 0013 8000", company="Acme"))
    chat.approve(call("contacts-upsert", name="张三丰", phone="139 0000 4567"))
    assert "which one" in call("contacts-delete", name="张三")["result"]
    assert states(chat.approve(call("contacts-delete", name="张三", query="4567"))) == ["done"] * 5
    assert call("contacts-search", phone="+86 138 0013 8000")["result"].startswith("matches: 1.")
    assert "张三丰" not in ada.pages.get("/contacts?q=张").text
