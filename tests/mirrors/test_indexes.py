"""Reading well-known indexes."""

import pytest
from django.db import connection

from skillhub.audit.models import Event
from skillhub.mirrors import actions
from tests.mirrors.steps import approve_all, states, told, waiting
from tests.support.sources import skill

SKILLS = {"tone": skill("tone"), "desk": {"SKILL.md": skill("desk"), "ref/floor plan.md": "Two floors."}}
INDEX = "/s3cret/.well-known/agent-skills/index.json"


@pytest.mark.parametrize(
    ("version", "typed"),
    [
        ("0.2.0", "DO_NOT_TRACK=1 npx skills add '{}/s3cret' --global"),
        ("0.2.0", "{}" + INDEX),
        ("0.1.0", " {}/s3cret/ "),
        ("0.1.0", "{}/s3cret/.well-known/skills"),
    ],
)
def test_both_versions_are_recognised_and_followed(host, follow, check, version, typed):
    host.index("/s3cret", SKILLS, version)
    mirror = follow(typed.format(host.origin))
    assert (mirror.kind, mirror.problem, set(waiting())) == ("index", "", {"tone", "desk"})
    assert list(waiting()["desk"].content.manifest) == ["ref/floor plan.md"]
    host.index("/s3cret", SKILLS | {"tone": skill("tone", "Be kind.")}, version)
    check(mirror)
    assert "Be kind." in waiting()["tone"].content.text
    assert waiting()["desk"].revises is None


def test_only_what_changed_is_downloaded(host, follow, check):
    document = host.index("/s3cret", SKILLS)
    mirror = follow(f"{host.origin}/s3cret")
    host.received.clear()
    check(mirror)
    document["generated"] = "today"
    check(mirror)
    host.index("/s3cret", SKILLS | {"tone": skill("tone", "Be kind.")})
    check(mirror)
    assert [each.target.rpartition("/")[2] for each in host.received] == [*["index.json"] * 3, "tone"]
    assert "If-None-Match" in host.received[0].headers
    assert states(mirror) == {"tone": "followed", "desk": "followed"}


@pytest.mark.parametrize("served", [skill("tone", "Not what was listed.").encode(), 404, 503])
def test_a_bad_download_is_not_used_and_is_tried_again(host, follow, check, served):
    host.index("", SKILLS)
    host.files["/.well-known/agent-skills/tone"] = served
    mirror = follow(host.origin)
    assert (states(mirror), set(waiting())) == ({"tone": "broken", "desk": "followed"}, {"desk"})
    assert ("match the digest" if isinstance(served, bytes) else str(served)) in mirror.items.get(path="tone").problem
    host.index("", SKILLS)
    assert (states(check(mirror)), len(waiting())) == ({"tone": "followed", "desk": "followed"}, 2)


def test_a_server_that_asks_for_fewer_requests_gets_them_and_nothing_counts_as_gone(host, follow, check):
    host.index("", SKILLS)
    mirror = follow(host.origin)
    host.index("", {f"s{number}": skill(f"s{number}") for number in range(20)})
    host.files["/.well-known/agent-skills/s0"] = 429
    host.received.clear()
    assert "429" in check(mirror).problem
    assert len(host.received) <= 5
    assert set(states(mirror).values()) == {"followed"}


@pytest.mark.parametrize(
    ("spoiled", "cause"),
    [
        ({"digest": None}, "a digest"),
        ({"type": "plugin"}, '"plugin"'),
        ({"url": "file:///etc/hostname"}, "not a valid http"),
        ({"url": "http://[nope"}, "not a valid address"),
        ({"name": "../up"}, "no valid name"),
        ({"name": ["tone"]}, "no valid name"),
        ({"type": "archive"}, "not a zip"),
    ],
)
def test_a_bad_entry_is_reported_and_spares_the_rest(host, follow, spoiled, cause):
    host.index("", SKILLS)["skills"][0].update(spoiled)
    assert cause in follow(host.origin).items.get(state="broken").problem
    assert set(waiting()) == {"desk"}


@pytest.mark.parametrize("version", ["0.2.0", "0.1.0"])
def test_a_file_cannot_lie_outside_its_skill(host, follow, version):
    host.index("", {"up": {"SKILL.md": skill("up"), "../x": "x"}, "rootless": {"in/SKILL.md": skill("in")}}, version)
    problems = dict(follow(host.origin).items.values_list("path", "problem"))
    assert "outside" in problems["up"]
    assert "no SKILL.md at its root" in problems["rootless"]


@pytest.mark.parametrize(
    ("served", "cause"),
    [
        (b'{"skills": [', "not valid JSON"),
        ({"$schema": "https://example.com/9", "skills": []}, "version that Skillhub does not know"),
        ({"skills": [{}] * 20_001}, "more than 20,000 skills"),
        (b"<!doctype html>", "No skills index"),
        (404, "HTTP 404"),
        (503, "HTTP 503"),
    ],
)
def test_an_unreadable_index_changes_nothing_and_is_reported_once(host, follow, check, ada, served, cause):
    host.index("/s3cret", SKILLS)
    host.index("", {"public": skill("public")})
    mirror = follow(f"{host.origin}/s3cret")
    told(ada)
    host.files[INDEX] = served
    assert cause in check(check(mirror)).problem
    assert (states(mirror), len(told(ada))) == ({"tone": "followed", "desk": "followed"}, 1)


def test_neither_address_nor_token_is_shown_stored_plain_or_sent_elsewhere(host, other_host, follow, ada, team):
    entry = host.index("/s3cret", SKILLS)["skills"][0]
    other_host.files["/tone"], entry["url"] = skill("tone").encode(), f"{other_host.origin}/tone"
    host.authorization = "Bearer s3cret-token"
    mirror = follow(f"{host.origin}/s3cret?key=s3cret", token="s3cret-token")
    assert set(waiting()) == {"tone", "desk"}
    assert [each.headers.get("Authorization") for each in other_host.received] == [None]
    paths = [mirror.path, f"/teams/{team.pk}/mirrors", f"/api/v1{mirror.path}", f"/api/v1{mirror.path}/skills"]
    shown = [ada.client.get(path).text for path in paths] + told(ada)
    shown.append(ada.client.post(mirror.path, {"address": "s3cret", "token": "s3cret", "minutes": 60}).text)
    shown += [each.note + each.origin for each in waiting().values()] + [each.what for each in Event.objects.all()]
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM mirrors_mirror")
        assert "s3cret" not in f"{shown}{cursor.fetchall()}"


def test_its_skills_stay_its_own_when_the_secret_address_is_replaced(host, follow, check, ada):
    host.index("/old", SKILLS)
    mirror = follow(f"{host.origin}/old")
    approve_all(ada)
    host.index("/new", SKILLS | {"tone": skill("tone", "Be kind.")})
    check(actions.change(mirror, actor=ada, address=f"{host.origin}/new"))
    assert (states(mirror), set(waiting())) == ({"tone": "followed", "desk": "followed"}, {"tone"})
