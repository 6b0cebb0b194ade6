import re

import pytest
from asgiref.sync import async_to_sync
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from skillhub.files import access, attachments, quota, trash, workspace


@async_to_sync
async def body(response):
    return b"".join([chunk async for chunk in response])


@pytest.mark.parametrize("name", ["page.html", "图.svg", 'a";b=.txt'])
def test_a_file_is_only_ever_a_download(ada, name):
    data = b"<script>alert(1)</script>" * 100_000
    attachment = attachments.attach(ada, name, data)
    for path in (attachment.file.download_path, f"/attachments/{attachment.pk}/download"):
        reply = ada.client.get(path, headers={"Accept-Encoding": "gzip"})
        assert reply["Content-Disposition"].startswith("attachment; filename")
        assert (reply["Content-Type"], reply["X-Content-Type-Options"]) == ("application/octet-stream", "nosniff")
        assert (int(reply["Content-Length"]), body(reply)) == (len(data), data)


def test_uploads_keep_their_names_where_they_can_and_replace_nothing(ada, monkeypatch):
    files = [SimpleUploadedFile(name, b"1") for name in ("a.txt", "A.txt", "../../b\u202e.txt")]
    reply = ada.client.post("/files/upload?folder=In", {"file": files})
    assert reply.json() == {"paths": ["In/a.txt", "In/A (2).txt", "In/b.txt"]}
    monkeypatch.setattr(quota, "MAX_FILE_BYTES", 1)
    refusal = ada.client.post("/files/upload", {"file": SimpleUploadedFile("big", b"12")})
    assert (refusal.status_code, refusal.text[:18]) == (422, "big is larger than")


def test_a_listing_loads_no_contents_and_no_more_queries_for_more_files(ada):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert ada.client.get("/files").status_code == 200
        return [query["sql"] for query in captured]

    workspace.save(ada, "first.txt", b"a")
    few = len(queries())
    for number in range(20):
        workspace.save(ada, f"{number}.txt", b"data")
    assert len(many := queries()) == few
    assert not re.search("files_(chunk|extract)", "".join(many))


def test_a_refused_name_comes_back_as_typed(ada):
    file, _ = workspace.save(ada, "a", b""), workspace.save(ada, "taken", b"")
    page = ada.client.post(f"/files/{file.pk}/move", {"name": "Taken", "folder": ""}).text
    assert "taken already exists" in page
    assert 'value="Taken"' in page


@pytest.mark.parametrize("query", ["folder=missing", "folder=..", "folder=%00", "q=%00[", "page=x"])
def test_an_odd_address_shows_the_top_folder(ada, query):
    assert "<h1>Files</h1>" in ada.client.get(f"/files?{query}", follow=True).text


def test_emptying_spares_what_was_deleted_after_the_page_was_shown(ada, join):
    trash.delete(ada, workspace.save(ada, "seen", b"").path)
    shown_at = re.search('name="shown_at" value="(.+?)"', ada.client.get("/files/deleted").text)[1]
    unseen = trash.delete(ada, workspace.save(ada, "unseen", b"").path)
    ada.client.post("/files/deleted/empty", {"shown_at": shown_at})
    assert join("bo").client.post(f"/files/{unseen.pk}/restore").status_code == 404
    assert list(access.deletions(ada)) == [unseen]
