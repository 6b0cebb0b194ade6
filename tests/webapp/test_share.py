import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from skillhub.chat.models import Chat
from skillhub.files.models import Attachment

LINK = "https://news.example/a"


def share(client, site="none", files=0, **fields):
    client.handler.enforce_csrf_checks = True
    uploads = [SimpleUploadedFile(f"{number}.txt", b"Notes") for number in range(files)]
    return client.post("/share/upload", fields | {"file": uploads}, headers={"Sec-Fetch-Site": site} if site else {})


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"title": "News", "text": "Look\r\nhere", "url": LINK}, f"News\nLook\nhere\n{LINK}"),
        ({"title": "News", "text": f"News: {LINK}", "url": LINK}, f"News: {LINK}"),
        ({"title": LINK, "url": LINK}, LINK),
        ({}, ""),
    ],
)
def test_the_parts_become_one_draft_and_nothing_is_sent(ada, fields, text):
    assert share(ada.client, **fields).context["shared"]["text"] == text
    assert not Chat.objects.exists()


@pytest.mark.parametrize("site", ["cross-site", "same-site", ""])
def test_another_site_can_store_nothing(ada, site):
    reply = share(ada.client, site, files=1, text="</script><b>")
    assert "another site" in reply.text
    assert "<b>" not in reply.text
    assert (Attachment.objects.count(), list(reply.cookies)) == (0, [])


def test_signed_out_the_text_is_kept_and_the_files_are_asked_for_again():
    reply = share(Client(), files=1, text="Look")
    assert (reply.context["shared"]["text"], Attachment.objects.count()) == ("Look", 0)
    assert "share them again" in reply.text


def test_files_past_the_limit_are_left_out_with_a_word(ada):
    reply = share(ada.client, files=11)
    assert len(reply.context["shared"]["files"]) == Attachment.objects.count() == 10
    assert "The rest were left out" in reply.text
