"""Reading repositories from the real `git http-backend`."""

import threading
from base64 import b64encode
from random import Random
from wsgiref.simple_server import WSGIRequestHandler, make_server

import pytest
from dulwich.repo import Repo
from dulwich.server import DictBackend
from dulwich.web import make_wsgi_chain

from skillhub.core import guarded
from skillhub.library.files import StoredFiles
from skillhub.mirrors.sources import git
from skillhub.mirrors.sources.base import NotThere
from skillhub.mirrors.sources.places import Place
from skillhub.mirrors.sources.transport import GuardedGit
from tests.mirrors.steps import states, waiting
from tests.support.sources import skill

TONE = {"skills/tone/SKILL.md": skill("tone")}
BASIC = "Basic " + b64encode(b"oauth2:s3cret").decode()


@pytest.mark.parametrize("version_2", [True, False])
def test_skills_arrive_as_proposals_and_an_unchanged_head_costs_one_request(host, repo, follow, check, version_2):
    host.speaks_version_2 = version_2
    repo.commit({"history.bin": Random(1).randbytes(100_000)})
    commit = repo.commit(TONE | {"skills/tone/ref/é.png": b"\x89\0", "README.md": "# Hi", "history.bin": None})
    mirror = follow(repo.url)
    [proposal] = waiting().values()
    assert (mirror.kind, mirror.problem, proposal.origin) == ("git", "", f"{host.host}/acme/skills")
    assert commit in proposal.note
    assert "skills/tone/SKILL.md" in proposal.note
    assert (proposal.content.text, dict(StoredFiles(proposal.content))) == (skill("tone"), {"ref/é.png": b"\x89\0"})
    assert b"deepen 1" in host.received[-1].body

    host.received.clear()
    assert check(mirror).problem == ""
    assert [b"want" in each.body for each in host.received] == [False]
    assert commit in mirror.revision

    repo.commit({"skills/tone/SKILL.md": skill("tone", "Be kind.")})
    check(mirror)
    assert "Be kind." in waiting()["tone"].content.text


def test_another_server_program_is_read_too(repo, follow, settings):
    repo.commit(TONE)
    quiet = type("Quiet", (WSGIRequestHandler,), {"log_message": lambda *_: None})
    with Repo(repo.folder) as served:
        app = make_wsgi_chain(DictBackend({"/": served}))
        with make_server("127.0.0.1", 0, app, handler_class=quiet) as server:
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            settings.INTERNAL_HOSTS = [f"127.0.0.1:{server.server_port}"]
            try:
                mirror = follow(f"http://127.0.0.1:{server.server_port}")
            finally:
                server.shutdown()
    assert (mirror.problem, states(mirror)) == ("", {"tone": "followed"})


@pytest.mark.parametrize(
    ("address", "more", "found"),
    [
        ("acme/skills", {}, {"a", "b", "late"}),
        ("git@github.com:acme/skills.git", {"ref": "v1"}, {"a", "b"}),
        ("https://github.com/acme/skills/tree/{first}/one", {}, {"a"}),
        ("https://github.com/acme/skills/tree/feature/x/two?tab=readme", {}, {"b", "new"}),
        ("https://github.com/acme/skills/blob/main/one/a/SKILL.md", {}, {"a"}),
        ("{origin}/acme/skills/-/tree/feature/x/two?ref_type=heads", {}, {"b", "new"}),
        ("git clone {origin}/acme/skills/", {"ref": "refs/heads/feature/x", "folder": "\\two\\new\\"}, {"new"}),
    ],
)
def test_an_address_names_a_branch_tag_commit_and_folder(host, repo, follow, address, more, found):
    first = repo.commit({"one/a/SKILL.md": skill("a"), "two/b/SKILL.md": skill("b")})
    repo.git("tag", "-a", "v1", "-m", "One")
    repo.git("checkout", "-qb", "feature/x")
    repo.commit({"two/new/SKILL.md": skill("new")})
    repo.git("checkout", "-q", "main")
    repo.commit({"late/SKILL.md": skill("late")})
    mirror = follow(address.format(origin=host.origin, first=first), **more)
    assert (mirror.problem, set(waiting())) == ("", found)


@pytest.mark.parametrize(
    ("ending", "more", "cause"),
    [
        ("skills.git", {"ref": "nope"}, 'no branch or tag "nope"'),
        ("skills.git", {"ref": "a" * 40}, "would not send that commit"),
        ("skills.git", {"folder": "skills/nope"}, 'no folder "skills/nope"'),
        ("empty.git", {}, "is empty"),
        ("nope", {}, "No git repository or skills index could be read there"),
    ],
)
def test_a_failure_names_its_cause(host, repo, follow, ending, more, cause):
    repo.commit(TONE)
    host.repository("acme/empty.git")
    assert cause in follow(f"{host.origin}/acme/{ending}", **more).problem


def test_a_skill_at_the_root_is_named_for_the_repository_and_a_lone_readme_is_none(repo, follow, check):
    repo.commit({"README.md": "# Skills\nSoon."})
    mirror = follow(repo.url)
    assert "No skill was found" in mirror.items.get().problem
    repo.commit({"SKILL.md": "---\ndescription: Brief.\n---\nBe brief."})
    assert states(check(mirror)) == {"skills": "followed"}


def test_links_and_submodules_are_left_out_and_named(repo, follow, tmp_path):
    (private := tmp_path / "private").write_text("mine")
    commit = repo.commit(TONE)
    (repo.folder / "skills/tone/link").symlink_to(private)
    repo.git("add", "-A")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit},skills/tone/module")
    repo.git("commit", "-qm", "Link")
    follow(repo.url)
    assert waiting()["tone"].content.manifest == {}
    assert '"link", "module"' in waiting()["tone"].note


def test_a_token_opens_a_private_repository_and_never_goes_to_another_origin(host, other_host, repo, follow, check):
    repo.commit(TONE)
    host.authorization = BASIC
    assert "It may need a token" in follow(repo.url, ref="main").problem
    host.moved_to = other_host.origin
    mirror = follow(repo.url, token="s3cret")
    assert (check(mirror).problem, set(waiting())) == ("", {"tone"})
    assert {each.headers.get("Authorization") for each in other_host.received} == {None}


def test_a_repository_that_moves_or_changes_its_protocol_is_still_followed(host, other_host, repo, follow, check):
    repo.commit(TONE)
    mirror = follow(repo.url)
    host.moved_to, other_host.speaks_version_2 = other_host.origin, False
    repo.commit({"b/SKILL.md": skill("b")})
    assert (check(mirror).problem, set(waiting())) == ("", {"tone", "b"})


def test_a_private_address_is_not_contacted_directly_or_by_redirect(host, other_host, repo, follow, settings):
    settings.INTERNAL_HOSTS, host.moved_to = [host.host], other_host.origin
    for address in (repo.url, f"{other_host.origin}/acme/skills"):
        assert "SKILLHUB_INTERNAL_HOSTS" in follow(address).problem
    assert other_host.received == []


def test_a_download_past_the_limit_is_refused(repo, follow, settings):
    settings.MAX_UPLOAD_BYTES = 2**16
    repo.commit(TONE | {"big.bin": Random(1).randbytes(2**17)})
    assert "over the limit" in follow(repo.url).problem


def test_a_file_that_inflates_past_the_memory_limit_stops_only_the_child(repo, follow, monkeypatch):
    monkeypatch.setattr(git, "UNPACK_MEMORY", 120 * 2**20)
    repo.commit(TONE)
    assert follow(repo.url, ref="main").problem == ""
    repo.commit({"zeros": bytes(120 * 2**20)})
    assert "too large" in follow(repo.url).problem


def test_trees_that_repeat_each_other_are_counted_not_expanded(repo, follow, monkeypatch):
    monkeypatch.setattr(git, "MAX_ENTRIES", 5000)
    tree = repo.git("rev-parse", f"{repo.commit({'file': ''})}^{{tree}}")
    for _ in range(3):
        tree = repo.git("mktree", stdin="".join(f"040000 tree {tree}\t{name}\n" for name in range(1000)).encode())
    repo.git("update-ref", "HEAD", repo.git("commit-tree", tree, "-m", "Wide"))
    assert "more than 5,000 files and folders" in follow(repo.url).problem


@pytest.mark.parametrize(("token", "login"), [("s3cret", b"x-token-auth:s3cret"), ("ann:s3cret", b"ann:s3cret")])
def test_bitbucket_gets_the_user_name_that_it_asks_for(monkeypatch, token, login):
    def request(method, url, *, secret_headers, **_):  # Nothing is dialled.
        sent.append(secret_headers["authorization"])
        return guarded.Response(404, url, "", None, b"", False, {})

    sent = []
    monkeypatch.setattr(guarded, "request", request)
    with pytest.raises(NotThere):
        GuardedGit(Place("https://bitbucket.org/acme/skills.git", token), {}).get_refs("")
    assert sent == [f"Basic {b64encode(login).decode()}"]
