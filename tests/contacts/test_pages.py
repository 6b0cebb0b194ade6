import re
from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from skillhub.connectors.dav import actions as dav_actions
from skillhub.personal.contacts.actions import purge_contacts
from skillhub.personal.contacts.models import Contact
from tests.contacts.cards import ALL, IPHONE, person


def opened(contacts):
    """The only contact's edit page, and what its form would send untouched."""
    path = f"/contacts/{contacts.book.rows.get().pk}/edit"
    form = contacts.user.client.get(path).context["form"]
    return path, {field.name: field.value() or "" for field in form}


def test_saving_an_untouched_form_changes_nothing(own):
    own.load(IPHONE.replace(b"jose@example.com", b"not an address"))
    before = own.book.rows.get().card
    assert own.user.client.post(*opened(own)).status_code == 302
    assert own.book.rows.get().card == before


def test_a_correction_is_saved_unless_it_would_undo_another(contacts):
    contacts.load(IPHONE)
    (path, fields), post = opened(contacts), contacts.user.client.post
    post(path, fields | {"phones-0": "", "phones-1": "555 0100", "phones-2": "555 0111", "phones-2-label": "work"})
    assert contacts.all()[0].phones == (("Boat", "555 0100"), ("work", "555 0111"))
    page = post(path, fields | {"notes": "Typed late"}).text
    assert ("changed or deleted in the meantime" in page, "Typed late" in page) == (True, True)
    assert contacts.all()[0].notes == ""


def test_a_bad_form_names_each_cause_and_keeps_the_text(own):
    typed = {"name": "Bo", "phones-0": "soon", "emails-0": "bo at home", "birthday": "1990-02-30"}
    page = own.user.client.post("/contacts/new", typed).text
    assert all(text in page for text in ("needs digits", "valid email", "not a real date", "bo at home"))
    assert own.all() == []


def test_a_deletion_can_be_undone_for_a_day(contacts):
    contacts.load(IPHONE)
    client, before, contact = contacts.user.client, contacts.all(), contacts.book.rows.get()
    undo = re.search(r"/contacts/[\w-]+/restore", client.post(f"/contacts/{contact.pk}/delete", follow=True).text)[0]
    purge_contacts()
    assert (contacts.all(), "José" in client.get("/contacts/deleted").text) == ([], True)
    client.post(undo)
    assert contacts.all() == before
    client.post(f"/contacts/{contact.pk}/delete")
    Contact.objects.update(deleted_at=timezone.now() - timedelta(hours=25))
    purge_contacts()
    assert client.post(undo).status_code == 404


def test_importing_reports_what_happened(own):
    def upload(data):
        return own.user.client.post("/contacts/upload", {"file": SimpleUploadedFile("a.vcf", data)}, follow=True).text

    assert "cut short" in upload(ALL[:-12])
    page = upload(ALL)
    assert ("New: 5. Given more details: 0. Here already: 0." in page, ">None<" in page) == (True, False)
    assert "28 Mar<" in own.user.client.get(f"/contacts/{own.book.rows.get(name_key='garcia jose').pk}").text


def test_the_list_is_paged_with_a_constant_number_of_queries_and_text_stays_text(own):
    def queries(path):
        with CaptureQueriesContext(connection) as captured:
            assert "<b>" not in own.user.client.get(path).text
        return len(captured)

    own.load(person("<b>Al", "<b>1", more=["ORG:<b>", "NOTE:<b>"]))
    for ending in ("", "/edit"):
        queries(f"/contacts/{own.book.rows.get().pk}{ending}")
    few = queries("/contacts?q=<b>")
    own.load(*(person(f"<b>Bo {number:02}") for number in range(60)))
    assert queries("/contacts?q=<b>") == few
    assert own.user.client.get("/contacts?page=2").text.count("Bo ") == 11


def test_each_store_keeps_its_own_and_a_copy_goes_with_its_choice(own, dav):
    own.load(person("Here"))
    dav.connect(own.user)
    own.load(person("There"))
    assert ([each.name for each in own.all()], len(dav.items("contacts"))) == (["There"], 1)
    dav_actions.choose({"contacts": None}, actor=own.user)
    purge_contacts()
    assert ([each.name for each in own.all()], Contact.objects.count(), len(dav.items("contacts"))) == (["Here"], 1, 1)
