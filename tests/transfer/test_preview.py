import io
import re

import pytest

from skillhub.library.access import visible_skills
from skillhub.library.files import StoredFiles
from skillhub.library.models import Skill
from skillhub.tools import actions as tools
from skillhub.transfer import actions
from skillhub.transfer.models import Import
from tests.support.files import zipped
from tests.transfer.samples import ANYLM, BROKEN, PARCEL_URL, skill
from tests.transfer.steps import library, paste, upload, words


def test_a_pasted_skill_is_written_only_once_confirmed_and_ends_at_its_editor_switched_off(ada):
    visit = paste(ada, skill("notes").replace("\n", "\r\n"))
    assert "Helps with notes." in visit.read()
    assert library(ada) == {}

    visit.confirm()
    saved = visible_skills(ada).get(slug="notes")
    assert (saved.version.text, saved.enabled, saved.source) == (skill("notes"), False, "")
    assert visit.get()["Location"] == f"/skills/{saved.pk}"


@pytest.mark.parametrize(
    ("field", "typed", "cause"),
    [
        ("text", "Just some words", "has no name"),
        ("text", '{"custom": [', "not valid JSON"),
        ("address", "ftp://files.example/a.zip", "starts with https://"),
        ("address", "http://[", "starts with https://"),
    ],
)
def test_what_was_typed_comes_back_with_the_cause(ada, field, typed, cause):
    response = ada.client.post("/import", {field: typed})
    assert cause in words(response)
    assert typed in response.text.replace("&quot;", '"')
    assert not Import.objects.exists()


def test_the_preview_says_what_a_skill_can_do(ada):
    tools.create_tool(tools.Definition("send", "https://mail.example/", method="POST"), actor=ada)
    text = skill("mailer", more="allowed-tools: web-fetch send Bash\n")
    page = upload(ada, {"mailer/SKILL.md": text, "mailer/run.py": "pass", "mailer/terms.md": "Terms"}).read()
    for expected in ("Private data", "web-fetch send asks first Bash no such tool", "2 bundled files 1 script"):
        assert expected in page
    assert 'Line 4: There is no tool named "Bash"' in page


def test_text_and_files_are_shown_as_text_with_hidden_characters_revealed(ada):
    files = {"a/SKILL.md": skill("<img src=x>", "Pay\u202e <script>"), "a/<b>.svg": "<svg onload=x>", "a/b.png": b"\0"}
    visit = upload(ada, files)
    pages = [visit.get(), *(visit.get("/text", item=1, **more) for more in ({}, {"files": ""}, {"path": "<b>.svg"}))]
    assert not any(re.search("<img src=x|<script>|<b>|<svg onload|\u202e", page.text) for page in pages)
    assert "PayU+202E <script>" in words(pages[1])
    assert "<svg onload=x>" in words(pages[3])
    assert "not text" in words(visit.get("/text", item=1, path="b.png"))
    for query in ({}, {"item": "x"}, {"item": 2}, {"item": 1, "path": "../x"}):
        assert visit.get("/text", **query).status_code == 404


def test_a_failure_is_named_with_line_and_cause_and_the_rest_imports(ada):
    visit = upload(ada, {"all/bad/SKILL.md": BROKEN, "all/good/SKILL.md": skill("good")})
    assert "all/bad/SKILL.md Failed Line 5: This is not UTF-8" in visit.read(show="failed")
    assert "1 added, 1 failed." in visit.confirm().read()
    assert list(library(ada)) == ["good"]


def test_a_lone_failure_needs_no_preview(ada):
    assert "Nothing was imported Line 5: This is not UTF-8" in upload(ada, {"SKILL.md": BROKEN}).read()


def test_a_finder_zip_gives_each_skill_once_with_its_files(ada):
    inside = {"notes/SKILL.md": skill("会议纪要"), "notes/ref/terms.md": "Terms", "__MACOSX/notes/._SKILL.md": b"\0"}
    upload(ada, {"a.zip": zipped(inside), "b.skill": zipped({"SKILL.md": skill("旅行计划")})}).confirm()
    assert set(library(ada)) == {"会议纪要", "旅行计划"}
    assert dict(StoredFiles(Skill.objects.get(slug="会议纪要").version)) == {"ref/terms.md": b"Terms"}


@pytest.mark.parametrize("files", [{"../SKILL.md": skill("a")}, {"a.zip": zipped({"../a/SKILL.md": skill("a")})}])
def test_an_unsafe_path_refuses_the_whole_source(ada, files):
    visit = upload(ada, files)
    assert "leads outside" in visit.read()
    assert visit.confirm().job.state == "failed"


@pytest.mark.parametrize("listing", [b"", b"{", b"[]", b"7", b'[["a", 3]]', b'[["a", -1], ["b", 3]]', b"[[1, 2]]"])
def test_an_upload_that_does_not_add_up_is_refused(ada, listing):
    response = ada.client.post("/import/upload", {"listing": io.BytesIO(listing), "contents": io.BytesIO(b"ab")})
    assert (response.status_code, Import.objects.count()) == (422, 0)


def test_a_long_preview_is_paged_filtered_and_chosen_from_in_bulk(ada, django_assert_max_num_queries):
    visit = upload(ada, {f"all/s{number:03}/SKILL.md": skill(f"s{number:03}") for number in range(120)})
    with django_assert_max_num_queries(10):
        assert "101–120 of 120" in visit.read(page=3)
    visit.post("/choose", all="skip")
    assert "Nothing to import" in visit.read()
    visit.post("/choose?q=S11", all="add")
    assert "Import 11 skills" in words(visit.post("/choose", **{"choice-1": "add"}))
    assert "11 added, 109 skipped." in visit.confirm().read()


def test_a_choice_that_is_not_offered_or_comes_late_changes_nothing(ada):
    visit = upload(ada, {"all/a/SKILL.md": skill("a"), "all/b/SKILL.md": BROKEN})
    visit.post("/choose", **{"choice-1": "replace", "choice-2": "add", "choice-3": "x", f"choice-{'9' * 30}": "add"})
    visit.confirm().post("/choose", all="skip")
    assert visit.column("choice") == ["add", "skip"]


def test_anylm_tools_are_made_and_bound_and_only_their_origin_is_shown(ada):
    visit = upload(ada, ANYLM)
    page = visit.read()
    assert "POST https://parcels.example/…" in page
    assert "track asks first" in page
    assert "Import 1 skill and 1 tool" in page
    assert visit.get("/text", item=1).status_code == 404
    assert not re.search("s3cret|k3y", page + visit.confirm().read())

    tool = ada.customtool_set.get()
    assert (tool.url, tool.risky) == (PARCEL_URL, True)
    assert Skill.objects.get(owner=ada).bindings == {"track": f"custom:{tool.pk}"}
    assert "2 unchanged." in upload(ada, ANYLM).confirm().read()


@pytest.mark.parametrize("name", ["track", "http_fetch"])
def test_an_imported_tool_never_takes_the_place_of_another(ada, name):
    tools.create_tool(tools.Definition("track", "https://mine.example/"), actor=ada)
    visit = upload(ada, {"tools.json": ANYLM["anylm-tools.json"].replace("track", name)}).confirm("add")
    assert visit.column("outcome") == ["skipped"]
    assert ada.customtool_set.get().origin == "https://mine.example"


@pytest.mark.parametrize(("right", "wrong"), [("parcels.example", "{code}.example"), ("track", "two words")])
def test_a_tool_that_cannot_be_made_is_a_failure(ada, right, wrong):
    visit = upload(ada, {"tools.json": ANYLM["anylm-tools.json"].replace(right, wrong)}).confirm()
    assert re.search("but not in the host|only letters, digits", visit.read())
    assert not ada.customtool_set.exists()


def test_someone_elses_import_is_not_found(ada, join):
    visit, admin = paste(ada, skill("notes")), join("root", is_admin=True)
    for path in ("", "/progress", "/text?item=1"):
        assert admin.client.get(visit.url + path).status_code == 404
    for path in ("/choose", "/confirm", "/stop", "/discard"):
        assert admin.client.post(visit.url + path).status_code == 404
    assert "Pasted text" not in words(admin.client.get("/import"))


def test_unfinished_imports_are_listed_limited_and_can_be_discarded(ada, monkeypatch):
    monkeypatch.setattr(actions, "MAX_UNFINISHED", 1)
    visit = paste(ada, skill("first"))
    page = words(ada.client.post("/import", {"text": skill("second")}))
    assert all(part in page for part in ("Finish or discard one", "name: second", "Unfinished Pasted text"))
    visit.post("/discard")
    assert visit.get().status_code == 404
    assert paste(ada, skill("second")).job.state == "ready"


def test_the_preview_describes_a_skill_in_the_readers_language(ada):
    original = skill("notes").replace("Helps with notes.", "帮助整理笔记。")
    visit = upload(ada, {"notes/SKILL.md": original, "notes/SKILL.en.md": skill("notes")})
    assert visit.column("description") == ["Helps with notes."]
