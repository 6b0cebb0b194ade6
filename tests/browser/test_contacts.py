"""Contacts on their page and in a chat, in Skillhub and on a CardDAV server."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.steps import button, finished, go, say
from tests.contacts.cards import ALL, person
from tests.support.radicale import DavUser


def test_importing_correcting_and_undoing(page, ada):
    page.goto(f"{ada.hub.url}/contacts")
    go(page, "Import")
    page.get_by_label("vCard file").set_input_files({"name": "a.vcf", "mimeType": "text/vcard", "buffer": ALL})
    button(page, "Import").click()
    rows = page.get_by_role("list", name="Contacts").get_by_role("listitem")
    expect(rows).to_have_count(5)
    page.get_by_label("Search contacts").fill("garcia")
    expect(rows).to_have_count(1)
    go(page, "José García")
    go(page, "Edit")
    page.get_by_label("Phone 3", exact=True).fill("555 0100")
    button(page, "Save").click()
    button(page, "Delete").click()
    expect(rows).to_have_count(4)
    button(page, "Undo").click()
    go(page, "All contacts")
    with page.expect_download() as download:
        go(page, "Export")
    assert b"TEL:555 0100" in Path(download.value.path()).read_bytes()


def test_an_export_that_is_sent_in_several_pieces_arrives_whole(page, ada):
    page.goto(f"{ada.hub.url}/contacts")
    go(page, "Import")
    cards = "".join(f"BEGIN:VCARD\nFN:Person {number}\nEND:VCARD\n" for number in range(450)).encode()
    page.get_by_label("vCard file").set_input_files({"name": "a.vcf", "mimeType": "text/vcard", "buffer": cards})
    button(page, "Import").click()
    expect(page.get_by_role("list", name="Contacts")).to_be_visible()
    with page.expect_download() as download:
        go(page, "Export")
    assert Path(download.value.path()).read_bytes().count(b"END:VCARD") == 450


def test_from_connecting_a_server_to_a_change_there(page, ada, model, radicale):
    (dav := DavUser(radicale)).put("contacts", "bo.vcf", person("Bo Li", "555 0142", more=["UID:bo", "ORG:Acme"]))
    go(page, "Connections")
    section = page.get_by_role("region", name="CalDAV and CardDAV")
    section.get_by_label("Service").select_option("other")
    section.get_by_label("Server address").fill(radicale.url)
    section.get_by_label("User name").fill(dav.username)
    section.get_by_label("App password").fill(dav.password)
    button(section, "Connect the server").click()
    section.get_by_label("Contacts").select_option(label="Friends")
    button(section, "Save choices").click()
    expect(section).to_contain_text("Saved.")
    page.goto(f"{ada.hub.url}/contacts")
    expect(page.get_by_role("link", name="Bo Li")).to_be_visible()

    ada.switch(
        next(each["id"] for each in ada.ok("GET", "skills?q=contacts")["items"] if each["name"] == "contacts"), True
    )
    go(page, "New chat")
    model.will_call("contacts_upsert", name="Bo", phone="555-0142", email="bo@example.com", company="Rival")
    say(page, "/contacts Bo has moved to Rival")
    card = page.get_by_role("group", name="Save a contact")
    button(card, "Allow").click()
    expect(card).to_contain_text("Bo Li")
    expect(card).not_to_contain_text("Checking")
    assert "Rival" not in dav.items("contacts")["bo.vcf"]
    button(card, "Approve").click()
    finished(page)
    assert "ORG:Rival" in dav.items("contacts")["bo.vcf"]
