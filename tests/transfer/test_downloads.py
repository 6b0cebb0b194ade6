import pytest
from django.db import connection

from skillhub.library.models import Skill
from skillhub.teams import blocks
from skillhub.teams.actions import create_team
from tests.support.files import zipped
from tests.transfer.samples import skill
from tests.transfer.steps import fetch, library, run

REPOSITORY = {
    "README.md": "# Kit",
    "skills/a/SKILL.md": skill("a"),
    "skills/a/terms.md": "Terms",
    "skills/ab/SKILL.md": skill("ab"),
    "loose/one file.md": skill("c"),
}
EVERYTHING = ["a", "ab", "c"]
ADDRESSES = {
    "acme/kit": EVERYTHING,
    " github.com/acme/kit/ ": EVERYTHING,
    "https://www.github.com/acme/kit.git": EVERYTHING,
    "git@github.com:acme/kit.git": EVERYTHING,
    "https://github.com/acme/kit?tab=readme-ov-file#top": EVERYTHING,
    "https://github.com/acme/kit/tree/main/skills": ["a", "ab"],
    "https://github.com/acme/kit/tree/main/skills/a": ["a"],
    "https://github.com/acme/kit/blob/main/skills/a/SKILL.md?plain=1": ["a"],
    "https://github.com/acme/kit/blob/main/loose/one%20file.md": ["c"],
    "https://github.com/acme/kit/tree/feature/new": ["d"],
    "https://github.com/acme/kit/tree/refs/heads/feature/new/x": ["d"],
    "https://github.com/acme/kit/blob/feature/new/x/d/SKILL.md": ["d"],
    "https://github.com/acme/kit/tree/v1": ["e"],
}


@pytest.fixture(autouse=True)
def _kit(github):
    github.publish("acme/kit", REPOSITORY)
    github.publish("acme/kit", {"x/d/SKILL.md": skill("d")}, "feature/new")
    github.publish("acme/kit", {"SKILL.md": skill("e")}, "v1", also_a_tag=True)


@pytest.mark.parametrize("address", ADDRESSES)
def test_each_form_of_a_github_address(ada, address):
    assert sorted(fetch(ada, address).column("name")) == ADDRESSES[address]


def test_a_link_to_a_skill_file_brings_its_folder_and_any_ref_updates_it(ada, github):
    fetch(ada, "github.com/acme/kit/blob/main/skills/a/SKILL.md").confirm()
    saved = Skill.objects.get(owner=ada)
    assert (saved.source, list(saved.version.manifest)) == ("github.com/acme/kit/skills/a/SKILL.md", ["terms.md"])
    github.publish("acme/kit", {"skills/a/SKILL.md": skill("a", "New.")}, "v2")
    fetch(ada, "github.com/acme/kit/tree/v2").confirm()
    assert library(ada) == {"a": skill("a", "New.")}


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("acme/private", "no such public repository"),
        ("github.com/acme/kit/tree/gone/skills", "no such branch"),
        ("github.com/acme/kit/tree/main/gone", 'no folder "gone" in main'),
    ],
)
def test_what_github_lacks_is_named(ada, address, cause):
    assert cause in fetch(ada, address).read()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"text": "\n<!DOCTYPE html><h1>Sign in</h1>", "content_type": "text/plain"}, "sent a web page"),
        ({"text": "<h1>Sign in</h1>", "content_type": "text/html"}, "sent a web page"),
        ({"status": 403}, "HTTP 403"),
        ({"status": 429}, "Try again later"),
        ({"body": b"x" * (2**20 + 1)}, "over 1 MiB"),
        ({"body": zipped({"a/SKILL.md": skill("a")})[:-30]}, "damaged"),
    ],
)
def test_a_bad_download_gives_its_cause_and_never_the_key(ada, elsewhere, settings, reply, cause):
    settings.MAX_UPLOAD_BYTES = 2**20
    elsewhere.replies["/s3cret/get"] = reply
    address = f"{elsewhere.origin}/s3cret/get?key=s3cret"
    for told in (fetch(ada, address).read(), run("import", address, "--user", ada.email).output):
        assert cause in told
        assert "s3cret" not in told


@pytest.mark.parametrize("body", [skill("a").encode(), zipped({"a/SKILL.md": skill("a")})], ids=["file", "zip"])
def test_content_decides_whatever_type_the_server_claims(ada, elsewhere, body):
    elsewhere.replies["/download"] = {"body": body, "content_type": "text/html"}
    assert fetch(ada, f"{elsewhere.origin}/download").column("name") == ["a"]


@pytest.mark.parametrize("path", ["/s3cret/a/SKILL.md", "/s3cret", "/s3cret0123456789.md"])
def test_a_key_is_neither_stored_nor_shown_and_the_address_still_updates(ada, elsewhere, queue, path):
    address = f"http://ada:s3cret@{elsewhere.host}{path}?key=s3cret"
    elsewhere.replies[path], queue.held = {"text": skill("a")}, True
    visit = fetch(ada, address)
    with connection.cursor() as cursor:
        seen = [cursor.execute("SELECT * FROM transfer_import").fetchall(), visit.read(), *queue.waiting]
    queue.held = False
    queue.run()
    seen += [visit.read(), visit.confirm().job.address, Skill.objects.get(owner=ada).source]
    assert "s3cret" not in str(seen)

    elsewhere.replies[path] = {"text": skill("a", "New.")}
    assert fetch(ada, address).column("clash") == ["same-source"]
    assert fetch(ada, address + "&id=2").column("clash") == ["own"]


def test_a_skill_with_no_name_takes_its_folders(ada, elsewhere):
    elsewhere.replies["/trips/SKILL.md"] = {"text": "---\ndescription: Plans.\n---\nGo."}
    assert fetch(ada, f"{elsewhere.origin}/trips/SKILL.md").column("name") == ["trips"]


def test_a_private_address_is_refused_directly_and_after_a_redirect(ada, service, elsewhere, settings):
    settings.INTERNAL_HOSTS = [service.host]
    for address in (f"{elsewhere.origin}/SKILL.md", "acme/kit"):
        assert "is not a public address" in fetch(ada, address).read()
    assert elsewhere.received == []


def test_the_command_takes_a_repository_but_sends_no_mistyped_path_to_github(ada, service, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "skills").mkdir()
    assert run("import", "skills/typo", "acme/kit", "--user", ada.email).stderr.count("No such file") == 2
    assert service.received == []
    assert run("import", "github.com/acme/kit", "--user", ada.email).exit_code == 0
    assert list(library(ada)) == EVERYTHING


def test_an_import_obeys_a_teams_host_block(ada, elsewhere):
    blocks.block(create_team("Acme", actor=ada), "host", elsewhere.origin, actor=ada)
    assert "The team Acme blocks the host 127.0.0.1." in fetch(ada, f"{elsewhere.origin}/SKILL.md").read()
    assert elsewhere.received == []
