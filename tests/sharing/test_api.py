import io
import zipfile
from base64 import b64encode

import pytest

from skillhub.library.models import Skill
from skillhub.transfer import actions, tasks
from tests.sharing.texts import MAILING, add_tool, skill
from tests.support.library import publish
from tests.support.replies import departures, route_of

PAGE = {"a.html": b64encode(b"<script>").decode()}


def ok(user, method, path, body=""):
    reply = user.api(method, path, body)
    assert reply.status_code < 300, reply.content
    if not reply.content:
        return None
    assert departures(method, route_of(f"/api/v1/{path}"), reply.status_code, reply.json()) == []
    return reply.json()


def test_an_own_skill_from_start_to_end(ada):
    path = f"skills/{ok(ada, 'post', 'skills', {'text': skill(), 'files': PAGE})['id']}"
    ok(ada, "put", path, {"text": skill("Two."), "based_on": 1})
    assert ada.api("put", path, {"text": skill("Late."), "based_on": 1}).status_code == 409
    assert [each["number"] for each in ok(ada, "get", f"{path}/versions")["items"]] == [2, 1]
    (changed,) = ok(ada, "get", f"{path}/versions/2/diff")["files"]
    assert [line["text"] for line in changed["lines"] if line["kind"] == "added"] == ["Two."]
    file = ada.client.get(f"/api/v1/{path}/versions/2/file?path=a.html")
    assert (file.content, file["Content-Type"]) == (b"<script>", "application/octet-stream")
    assert (file["Content-Disposition"][:10], file["X-Content-Type-Options"]) == ("attachment", "nosniff")
    assert ok(ada, "post", f"{path}/versions/1/restore") == {"version": 3}
    ok(ada, "delete", path)
    assert (ada.api("get", path).status_code, ok(ada, "get", "skills/deleted")["count"]) == (404, 1)
    ok(ada, "post", f"{path}/restore")
    assert ok(ada, "get", path)["text"] == ok(ada, "get", f"{path}/versions/1")["text"] == skill()


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
def test_what_is_exported_can_be_imported(ada, bo, monkeypatch):
    monkeypatch.setattr(actions, "enqueue_on_commit", lambda task, job: getattr(tasks, task)(job))
    ok(ada, "post", "skills", {"text": MAILING, "files": PAGE})
    assert ok(ada, "get", "skills/export?check=true")["pre_approving"] == ["tone"]
    archive = b"".join(ada.api("get", "skills/export"))
    assert sorted(zipfile.ZipFile(io.BytesIO(archive)).namelist()) == ["tone/SKILL.md", "tone/a.html"]

    job = f"skills/imports/{ok(bo, 'post', 'skills/imports', {'files': {'a.zip': b64encode(archive).decode()}})['id']}"
    preview = ok(bo, "get", job)
    assert (preview["state"], preview["items"][0]["files"]) == ("ready", ["a.html"])
    assert bo.api("post", f"{job}/confirm", {"choices": {"0": "replace"}}).status_code == 422
    ok(bo, "post", f"{job}/confirm", {"choices": {}})
    assert ok(bo, "get", f"skills/{ok(bo, 'get', job)['items'][0]['skill']}")["text"] == MAILING
    job = f"skills/imports/{ok(bo, 'post', 'skills/imports', {'text': skill()})['id']}"
    ok(bo, "delete", job)
    assert bo.api("get", job).status_code == 404


def test_review(team, ada, bo):
    add_tool(bo, headers="X-Key: very-secret")
    own = {"skill": ok(bo, "post", "skills", {"text": skill(tools="track"), "files": PAGE})["id"]}
    preview = ok(bo, "post", f"teams/{team.pk}/proposals/preview", own)
    made = ok(bo, "post", f"teams/{team.pk}/proposals", own)
    path = f"proposals/{made['id']}"
    assert preview["gains"] == made["gains"] == ok(ada, "get", "proposals?inbox=true")["items"][0]["gains"]
    shown = ok(ada, "get", path)
    assert (shown["tools"][0]["sheet"]["Method"], shown["may_review"], len(shown["diff"])) == ("GET", True, 2)
    assert "very-secret" not in repr([shown, preview])
    assert ada.client.get(f"/api/v1/{path}/file?path=a.html").content == b"<script>"
    for unpublished in ("skills/{}", "skills/{}/versions/0", "library/{}"):
        assert ada.api("get", unpublished.format(made["skill"])).status_code == 404
    ok(bo, "post", f"{path}/comments", {"text": "Please"})
    decisions = [user.api("post", f"{path}/decision", {"approve": True, "comment": "Yes"}) for user in (bo, ada, ada)]
    assert [reply.status_code for reply in decisions] == [403, 200, 409]
    assert [each["text"] for each in ok(bo, "get", f"{path}/comments")["items"]] == ["Please", "Yes"]
    assert ok(bo, "get", path)["gains"] == made["gains"]

    edit = ok(
        ada, "post", f"teams/{team.pk}/proposals/for/{made['skill']}", {"text": skill("2", tools="track"), "base": 1}
    )
    assert (edit["gains"], len(ok(bo, "get", f"proposals/{edit['id']}")["diff"])) == ([], 1)
    assert ok(ada, "post", f"proposals/{edit['id']}/close")["state"] == "closed"


def test_following_curating_and_forking(team, ada, bo):
    shared = publish(team, skill(), ada)
    path = f"library/{shared.pk}"
    assert ok(bo, "put", f"{path}/subscription", {"pin": 1})["subscription"] == {"version": 1, "follows": False}
    fork = f"skills/{ok(bo, 'post', f'{path}/fork')['id']}"
    publish(team, skill("Theirs.", tools="web_search"), ada)
    assert ok(bo, "put", f"{path}/subscription", {"pin": None})["update"]["gains"] == [
        "can now search the web (web_search)"
    ]
    assert ok(bo, "post", f"{path}/subscription/accept", {"version": 2})["update"] is None

    ok(bo, "put", fork, {"text": skill("Mine.")})
    left = ok(bo, "post", f"{fork}/upstream", {"version": ok(bo, "get", f"{fork}/upstream")["version"]})
    assert (left["merged"], left["conflicts"]) == (False, ["SKILL.md"])
    ok(bo, "put", fork, {"text": skill("Both."), "upstream": 2})
    assert ok(bo, "get", f"{fork}/upstream")["files"] == []

    assert ok(ada, "patch", path, {"tags": ["A"], "editors": [bo.pk], "deprecation": "Old"})["tags"] == ["a"]
    assert bo.api("patch", path, {"tags": [], "recommended": True}).status_code == 403
    assert ok(bo, "get", "library?tag=a&type=network&sort=use")["tags"] == {"a": 1}
    assert ok(bo, "post", f"{path}/versions/1/restore") == {"version": 3}


def test_the_second_id_of_a_request_is_checked_too(team, ada, bo, join):
    zed, shared = join("zed"), publish(team, skill(), ada)
    theirs, own = ok(zed, "post", "teams", {"name": "Z"})["id"], ok(bo, "post", "skills", {"text": skill()})["id"]
    replies = [
        ada.api("post", f"teams/{team.pk}/proposals", {"skill": own}),
        bo.api("post", f"teams/{theirs}/proposals", {"skill": own}),
        zed.api("post", f"teams/{theirs}/proposals/for/{shared.pk}", {"text": MAILING, "base": 1}),
        zed.api("patch", f"library/{shared.pk}", {"withdrawn": True}),
        bo.api("put", f"skills/{own}", {"text": MAILING, "upstream": 1}),
        zed.api("put", f"skills/{shared.pk}", {"text": MAILING}),
        zed.api("delete", f"skills/{shared.pk}"),
    ]
    assert {reply.status_code for reply in replies} == {404}
    assert (
        ok(zed, "get", f"library?team={team.pk}")["count"] == ok(zed, "get", f"proposals?team={team.pk}")["count"] == 0
    )


@pytest.mark.parametrize(
    ("method", "path", "body", "cause"),
    [
        ("post", "skills", {"text": skill(), "files": {"../a": ""}}, "outside"),
        ("post", "skills", {"text": skill(), "files": {"a": "a"}}, "Base64"),
        ("post", "skills", {"text": skill(), "files": {"a": "<p>Hello!!!</p>"}}, "Base64"),
        ("post", "skills", {"text": skill(), "files": {"SKILL.md": ""}}, "SKILL.md"),
        ("post", "skills", {"text": skill(), "files": {"a/SKILL.md": ""}}, "SKILL.md"),
        ("post", "skills/imports", {"text": "a", "address": "b"}, "one of"),
        ("post", "skills/imports", {"address": "ftp://a"}, "https://"),
        ("post", "teams/{team}/proposals", {"skill": 2**70}, "skill"),
        ("patch", "library/{shared}", {"deprecation": "x" * 301}, "300"),
        ("get", "library?sort=size", "", "sort"),
    ],
)
def test_bad_input_names_its_cause(team, ada, method, path, body, cause):
    reply = ada.api(method, path.format(team=team.pk, shared=publish(team, skill(), ada).pk), body)
    assert (reply.status_code, cause in reply.json()["detail"]) == (422, True), reply.content


def test_a_mistaken_request_is_told_what_is_wrong(ada, bo, team):
    shared = publish(team, skill(), ada)
    here, change = f"library/{shared.pk}", f"teams/{team.pk}/proposals/for/{shared.pk}"
    built_in = Skill.objects.create(slug="translate", name="Translate").pk
    for user, method, path, body, status, cause in [
        (ada, "patch", here, {"deprecated": True}, 422, "deprecated: Extra"),
        (bo, "put", f"{here}/subscription", {"version": 1}, 422, "version: Extra"),
        (bo, "post", change, {"text": skill("Two."), "base": 1, "file": {}}, 422, "file: Extra"),
        (bo, "put", f"{here}/subscription", {"pin": 99}, 404, "Tone has no version 99. Its newest is 1."),
        (bo, "put", f"skills/{shared.pk}", {"text": skill()}, 403, change),
        (bo, "delete", f"skills/{shared.pk}", "", 403, "is a team's skill"),
        (bo, "put", f"skills/{built_in}", {"text": skill()}, 403, "is built in"),
    ]:
        reply = user.api(method, path, body)
        assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), reply.text
    made = ok(bo, "post", change, {"text": skill(tools="track"), "base": 1, "files": PAGE})
    assert "no such tool comes with this version" in ok(bo, "get", f"proposals/{made['id']}")["tools"][0]["problem"]
