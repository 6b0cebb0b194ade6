"""The schedule, dead workers, and who may change a source."""

from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.db import OperationalError
from django.utils import timezone

from skillhub.audit.models import Event
from skillhub.mirrors import actions, proposing, tasks
from skillhub.mirrors.models import Mirror
from skillhub.mirrors.scheduling import Lease
from skillhub.mirrors.sources.places import Place, parted
from skillhub.mirrors.sweep import sweep_mirrors
from skillhub.sharing.models import Proposal
from skillhub.teams import members
from tests.mirrors.steps import told, waiting
from tests.support.sources import skill

KEY = "ghp_" + "a1" * 18


@pytest.fixture
def address(host):
    host.index("", {name: skill(name) for name in "abc"})
    return host.origin


def age(column, **time):
    Mirror.objects.update(**{column: timezone.now() - timedelta(**time)})


def before_the_second_skill(monkeypatch, deed):
    offer = proposing.offer
    monkeypatch.setattr(proposing, "offer", lambda *given: deed() if given[2].slug == "b" else offer(*given))


def test_a_check_that_is_due_starts_once_however_many_sweep_or_deliver(host, address, follow, queue):
    mirror = follow(address)
    sweep_mirrors()
    assert queue == []
    age("due_at", seconds=1)
    sweep_mirrors()
    sweep_mirrors()
    assert queue == [mirror.pk]
    host.received.clear()
    queue.append(mirror.pk)
    queue.run()
    assert len(host.received) == 1
    assert Mirror.objects.get().due_at > timezone.now() + timedelta(minutes=59)


def test_the_next_worker_finishes_a_dead_ones_check_and_reports_all_of_it(address, follow, queue, ada, monkeypatch):
    def die():
        raise OperationalError

    with monkeypatch.context() as patch:
        before_the_second_skill(patch, die)
        with pytest.raises(OperationalError):
            follow(address)
    tasks.check_mirror(Mirror.objects.get().pk)
    assert set(waiting()) == {"a"}
    age("touched_at", minutes=5)
    sweep_mirrors()
    queue.run()
    assert (Proposal.objects.count(), Mirror.objects.get().state) == (3, "following")
    assert [text.rpartition(": ")[2] for text in told(ada)] == ["3 to review."]


def test_a_source_that_keeps_killing_workers_waits_for_its_next_check(address, team, ada):
    mirror = actions.follow(team, address, actor=ada)
    for _ in range(3):
        Lease(mirror.pk)
        age("touched_at", minutes=5)
        sweep_mirrors()
    assert (Mirror.objects.get().state, "stopped 3 times" in told(ada)[0]) == ("failed", True)


def test_pausing_stops_a_running_check(address, follow, ada, monkeypatch, queue):
    before_the_second_skill(monkeypatch, lambda: actions.set_paused(Mirror.objects.get(), True, actor=ada) and False)
    assert (follow(address).state, set(waiting())) == ("paused", {"a"})
    age("due_at", days=1)
    sweep_mirrors()
    assert queue == []


@pytest.mark.parametrize("how", ["leaves", "is demoted", "is deactivated", "is deleted"])
def test_it_pauses_when_its_keeper_goes_and_another_takes_it_over(host, address, follow, team, ada, maxi, queue, how):
    mirror = follow(address, actor=maxi, token="his")
    told(ada)
    if how == "leaves":
        members.remove(team, maxi.pk, actor=maxi)
    elif how == "is demoted":
        members.change_role(team, maxi.pk, "member", actor=ada)
    else:
        account = type(maxi).objects.filter(pk=maxi.pk)
        account.delete() if how == "is deleted" else account.update(is_active=False)
        sweep_mirrors()
    mirror.refresh_from_db()
    assert (mirror.state, mirror.token) == ("paused", "")
    sweep_mirrors()
    [text] = told(ada)
    assert "no longer maintains this team, and their token was erased" in text
    host.index("", {"d": skill("d")})
    actions.set_paused(mirror, False, actor=ada)
    queue.run()
    assert waiting()["d"].proposer == ada


def test_a_stored_token_serves_only_its_keeper_and_its_address(address, follow, ada, maxi):
    mirror = follow(address, token="hers")
    for actor, change in ((ada, {"address": f"{address}/other"}), (maxi, {"ref": "private"})):
        with pytest.raises(ValidationError, match="The stored token was given"):
            actions.change(mirror, actor=actor, **change)
    changed = actions.change(mirror, actor=maxi, ref="", minutes=15)
    assert (changed.token, changed.keeper) == ("hers", ada)
    assert actions.change(mirror, actor=ada, ref="dev").token == "hers"
    changed = actions.change(mirror, actor=maxi, ref="", token="")
    assert (changed.token, changed.keeper) == ("", maxi)


def test_the_api_does_what_the_pages_do_and_is_audited(address, team, ada, bo, queue):
    made = ada.api("post", f"teams/{team.pk}/mirrors", {"address": address, "token": "t"}).json()
    at = f"mirrors/{made['id']}"
    assert (made["state"], made["has_token"]) == ("checking", True)
    queue.run()
    [listed] = bo.api("get", f"teams/{team.pk}/mirrors").json()["items"]
    assert (listed["kind"], listed["skills"], listed["waiting"], listed["troubled"]) == ("index", 3, 3, 0)
    [item] = bo.api("get", f"{at}/skills?limit=1&offset=1").json()["items"]
    assert item["proposal_id"] == waiting()["b"].pk
    assert ada.api("post", f"{at}/check").status_code == 202
    changed = ada.api("patch", at, {"paused": True, "token": ""}).json()
    assert (changed["state"], changed["has_token"]) == ("paused", False)
    assert ada.api("post", f"{at}/check").status_code == 409
    assert [ada.api(verb, at).status_code for verb in ("delete", "get")] == [204, 404]
    assert bo.api("post", f"{at}/restore").status_code == 403
    assert ada.api("post", f"{at}/restore").json()["skills"] == 3
    done = Event.objects.filter(kind="feed", team_id=team.pk).order_by("pk").values_list("action", flat=True)
    assert list(done) == ["followed", "checked", "changed", "paused", "unfollowed", "restored"]


def test_a_member_looks_but_changes_nothing(address, follow, team, bo):
    mirror, typed = follow(address), {"address": f"{address}/x", "minutes": 60}
    paths = [f"/teams/{team.pk}/mirrors", mirror.path]
    assert all(mirror.label in (page := bo.client.get(path).text) and "Address" not in page for path in paths)
    paths += [f"{mirror.path}/{deed}" for deed in ("check", "pause", "resume", "remove")]
    replies = [bo.client.post(path, typed) for path in paths]
    replies += [bo.api(verb, mirror.path[1:], typed) for verb in ("patch", "delete")]
    assert {reply.status_code for reply in replies} == {403}


def test_a_removed_source_is_forgotten_after_a_day_and_its_proposals_stay(address, follow, ada):
    actions.remove(follow(address), actor=ada)
    sweep_mirrors()
    assert Mirror.objects.get().items.count() == 3
    age("deleted_at", days=2)
    sweep_mirrors()
    sweep_mirrors()
    assert (Mirror.objects.count(), len(waiting())) == (0, 3)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"address": "my skills"}, "not a web address"),
        ({"address": "file:///srv/skills.git"}, "not a web address"),
        ({"address": "https://git.example/" + "a" * 2000}, "not a web address"),
        ({"address": "https://github.com/Acme/Skills.git"}, "follows this source already"),
        ({"address": "http://git.example/skills", "token": "t"}, "Use https"),
        ({"token": "one\ntwo"}, "line break"),
        ({"folder": "a/../.."}, "The folder has"),
        ({"ref": "a\0"}, "The branch or tag has"),
        ({"minutes": 1}, "every 15, 60 or 1440"),
    ],
)
def test_bad_input_names_its_cause(team, ada, typed, cause):
    actions.follow(team, "acme/skills", actor=ada)
    reply = ada.api("post", f"teams/{team.pk}/mirrors", {"address": "acme/other"} | typed)
    assert (reply.status_code, cause in reply.json()["detail"], Mirror.objects.count()) == (422, True, 1)


@pytest.mark.parametrize(
    ("typed", "git_url", "steps", "token"),
    [
        ("git@git.example:a/b.git", "https://git.example/a/b.git", (), ""),
        ("ssh://git@git.example:2222/a/b.git", "https://git.example/a/b.git", (), ""),
        ("git clone --depth 1 https://me:p%40ss@git.example/a/b", "https://git.example/a/b", (), "me:p@ss"),
        (f"https://{KEY}@git.example/a/b", "https://git.example/a/b", (), KEY),
        ("https://me@bitbucket.org/a/b/src/main/x/", "https://bitbucket.org/a/b", ("main", "x"), ""),
        ("<git.example/a/b/src/branch/main/x/SKILL.md#top>", "https://git.example/a/b", ("main", "x"), ""),
    ],
)
def test_an_address_as_people_paste_it(typed, git_url, steps, token):
    place = Place(*parted(typed, ""))
    assert (place.git_url, place.steps, place.token) == (git_url, steps, token)


def test_a_key_in_a_repositorys_path_is_not_in_its_label():
    assert "a1a1" not in Place(f"https://git.example/{KEY}/skills.git").label(is_git=True)
