"""One team follows a repository, and another follows the first one's feed."""

from contextlib import closing

from tests.support.people import Clerk
from tests.support.processes import eventually
from tests.support.sources import Host, skill


def checked(person, mirror):
    def once_it_is_over():
        state = person.ok("GET", f"mirrors/{mirror['id']}")
        return state["state"] != "checking" and state

    return eventually(once_it_is_over, seconds=60)


def check(person, mirror):
    person.ok("POST", f"mirrors/{mirror['id']}/check")
    return checked(person, mirror)


def test_a_change_travels_from_git_through_a_feed_to_another_team(new_hub, tmp_path):
    hub = new_hub({"SKILLHUB_INTERNAL_HOSTS": "127.0.0.1"})
    with closing(Host()) as host, closing(Clerk(hub.start())) as clerk:
        host.reset(tmp_path / "git")
        repo, ada, bo = host.repository(), clerk.add(), clerk.add()
        web = skill("web", more="allowed-tools: http_fetch\n")
        repo.commit({"web/SKILL.md": web, "会议/SKILL.md": skill("会议"), "会议/ref/a.md": "Terms."})
        hers, his = (person.ok("POST", "teams", {"name": "Team"})["id"] for person in (ada, bo))
        first = checked(ada, ada.ok("POST", f"teams/{hers}/mirrors", {"address": repo.url}))
        assert (first["kind"], first["skills"], first["waiting"]) == ("git", 2, 1)
        proposal = ada.ok("GET", f"mirrors/{first['id']}/skills")["items"][0]["proposal_id"]
        ada.ok("POST", f"proposals/{proposal}/decision", {"approve": True})

        feed = ada.ok("POST", f"teams/{hers}/feeds", {"name": "For Bo"})
        second = checked(bo, bo.ok("POST", f"teams/{his}/mirrors", {"address": feed["use"]["skills"]}))
        assert (second["kind"], second["problem"], second["waiting"]) == ("index", "", 1)  # It still lists its tool.
        before = {each["slug"]: each for each in bo.ok("GET", f"mirrors/{second['id']}/skills")["items"]}
        [chinese] = set(before) - {"web"}  # An index has only ASCII names.

        repo.commit({"会议/SKILL.md": skill("会议", "Be kind.")})
        check(ada, first)
        check(bo, second)
        after = {each["slug"]: each for each in bo.ok("GET", f"mirrors/{second['id']}/skills")["items"]}
        assert [slug for slug in after if after[slug] != before[slug]] == [chinese]

        ada.ok("DELETE", f"teams/{hers}/feeds/{feed['id']}")
        revoked = check(bo, second)
        assert (revoked["state"], revoked["skills"]) == ("failed", 2)
        assert feed["secret"] not in f"{revoked}{hub.log}"
        assert "Traceback" not in hub.log
