"""Races, on SQLite and across two web processes on PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor

import httpx


def at_once(hub, *requests):
    def send(place, person, method, path, body=None):
        return person.http.request(method, f"{hub.urls[place % len(hub.urls)]}/api/v1/{path}", json=body).status_code

    with ThreadPoolExecutor(len(requests)) as threads:
        return sorted(threads.map(lambda each: send(each[0], *each[1]), enumerate(requests)))


def test_a_team_keeps_an_owner_when_two_go_at_once(clerk):
    ada, bo = clerk.add(), clerk.add()
    for round_number in range(12):
        path = f"teams/{ada.ok('POST', 'teams', {'name': 'Acme'})['id']}/members"
        bo_path = f"{path}/{ada.ok('POST', path, {'email': bo.email, 'role': 'member'})['id']}"
        bo.ok("POST", f"{path}/accept")
        ada.ok("PUT", bo_path, {"role": "owner"})
        ada_path = f"{path}/{ada.ok('GET', f'{path}?q={ada.email}')['items'][0]['id']}"
        demotion = {"role": "member"}
        requests, expected = [
            ([(ada, "POST", f"{path}/leave"), (bo, "POST", f"{path}/leave")], [204, 409]),
            ([(ada, "DELETE", bo_path), (bo, "DELETE", ada_path)], [204, 404]),
            ([(ada, "PUT", bo_path, demotion), (bo, "PUT", ada_path, demotion)], [200, 403]),
        ][round_number % 3]
        assert at_once(clerk.hub, *requests) == expected


def test_a_link_for_one_admits_one_of_many_who_use_it_at_once(clerk):
    ada, *others = (clerk.add() for _ in range(5))
    for _ in range(4):
        team = f"teams/{ada.ok('POST', 'teams', {'name': 'Acme'})['id']}"
        link = {"token": ada.ok("POST", f"{team}/invitations", {})["url"]}
        assert "Join Acme" in httpx.get(link["token"], trust_env=False, timeout=30).text
        assert at_once(clerk.hub, *((each, "POST", "invitations/redeem", link) for each in others)) == [
            200,
            422,
            422,
            422,
        ]
        assert ada.ok("GET", team)["members"] == 2
    ada.ok("DELETE", f"{team}?name=Acme")


def test_a_host_block_stops_a_fetch_from_a_page(clerk, service):
    ada = clerk.add()
    team = ada.ok("POST", "teams", {"name": "Acme"})["id"]
    ada.ok("POST", f"teams/{team}/blocks", {"kind": "host", "value": service.origin})
    assert "The team Acme blocks the host 127.0.0.1." in ada.submit("/tools/openapi/upload", url=service.origin).text
    assert service.received == []
