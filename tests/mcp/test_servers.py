import socket
import ssl
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.utils import timezone
from starlette.responses import Response

from skillhub.core import dialing
from skillhub.teams import blocks
from skillhub.teams.actions import create_team
from skillhub.tools.mcp.actions import purge_deleted_servers
from skillhub.tools.mcp.models import RemoteTool, Server

BAD = {
    "a command": ({"url": "npx -y some-server"}, "does not start servers by a command"),
    "no scheme": ({"url": "mcp.example.com/mcp"}, "Give a whole address"),
    "a password": ({"url": "https://ada:pw@mcp.example.com/mcp"}, "Authorization header"),
    "a blank left in": ({"url": "https://mcp.example.com/{key}/mcp"}, "Replace {key}"),
    "a bare key": ({"headers": "sk-12345"}, "Line 1 must have the form"),
    "half a client": ({"client_secret": "s"}, "Give the client id"),
    "a name in use": ({"name": "Tracker"}, "already have a server named Tracker"),
}


def test_bad_input_names_the_cause_and_keeps_what_was_typed(ada, tracker):
    for fields, cause in BAD.values():
        page = ada.browser.post("/tools/mcp/new", {"name": "Other", "url": tracker.url, **fields}).text
        assert cause in page
        assert all(typed in page for typed in fields.values())
    assert Server.objects.count() == 1


def test_a_wrong_address_says_what_to_check(ada, start):
    assert "often ends in /mcp" in ada.add(f"{start().origin}/sse").page


def test_a_private_address_is_refused(ada, start, settings):
    tracker = start()
    settings.INTERNAL_HOSTS = []
    assert "SKILLHUB_INTERNAL_HOSTS" in ada.add(tracker.url).page
    assert tracker.seen == []


def test_only_a_redirect_on_the_same_origin_is_followed_and_no_proxy_is_used(ada, start, monkeypatch):
    tracker, other = start(), start()
    for name in ("HTTP_PROXY", "ALL_PROXY", "http_proxy"):
        monkeypatch.setenv(name, other.origin)
    monkeypatch.setenv("no_proxy", "")
    assert len(ada.add(f"{tracker.url}/", headers="X-Api-Key: secret").accept().tools) == 2
    tracker.faults["tools/list"] = Response(status_code=307, headers={"location": other.url})
    assert "answered with a redirect" in ada.post("refresh").text
    assert other.seen == []


def test_it_connects_to_the_address_it_checked_and_verifies_the_name(ada, start, settings, monkeypatch, tmp_path):
    key, now, pem = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC), serialization.Encoding.PEM
    name = x509.Name.from_rfc4514_string("CN=localhost")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (path := tmp_path / "site.pem").write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + private)
    trusting = ssl.create_default_context(cafile=path)
    tracker, looked_up = start(ssl_certfile=str(path)), []

    def getaddrinfo(host, port, *_, **__):
        looked_up.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", port))]

    monkeypatch.setattr(dialing, "ssl_context", lambda: trusting)
    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    settings.INTERNAL_HOSTS = ["localhost", "other.test"]
    assert len(ada.add(tracker.url.replace("http://127.0.0.1", "https://localhost")).accept().tools) == 2
    assert looked_up == ["localhost"]
    assert "certificate" in ada.add(tracker.url.replace("http://127.0.0.1", "https://other.test"), "Other").page


@pytest.mark.parametrize("saved", [{"headers": "X-Api-Key: secret"}, {"client_id": "id", "client_secret": "secret"}])
def test_saved_secrets_stay_with_their_origin(ada, start, saved):
    tracker, other = start(), start()
    ada.add(tracker.url, **saved).post("edit", name="Renamed")
    assert {name: getattr(ada.server, name) for name in saved} == saved
    assert "to another server" in ada.post("edit", name="Renamed", url=other.url).text
    assert other.seen == []
    ada.post("edit", name="Renamed", url=other.url, forget_headers="on", forget_client="on")
    assert other.seen
    assert "secret" not in f"{other.seen} {ada.server.headers} {ada.server.client_secret}"


def test_a_new_address_voids_waiting_calls_and_trust(ada, tracker, start):
    ada.switch(before := ada.tools["tracker_create_issue"], "risky")
    ada.post("edit", name="Tracker", url=start().url)
    after = ada.tools[before.name]
    assert (after.effects.risky, after.version) == (True, before.version + 1)


def test_deleting_can_be_undone_for_a_day(ada, tracker):
    refs = [tool.ref for tool in ada.tools.values()]
    assert f"{ada.path}/restore" in ada.post("delete").text
    assert ada.tools == {}
    purge_deleted_servers()
    ada.post("restore")
    assert [tool.ref for tool in ada.tools.values()] == refs
    Server.objects.update(deleted_at=timezone.now() - timedelta(days=2))
    purge_deleted_servers()
    assert RemoteTool.objects.count() == 0


def test_a_restored_server_gives_way_to_one_added_since(ada, tracker):
    old = ada.path
    ada.post("delete")
    newer = ada.add(tracker.url).accept().tools["tracker_create_issue"]
    assert "already have a server" in ada.browser.post(f"{old}/restore", follow=True).text
    ada.post("edit", name="Newer")
    ada.browser.post(f"{old}/restore")
    assert (len(ada.tools), ada.tools["tracker_create_issue"].ref) == (4, newer.ref)


def test_the_tools_page_shows_each_servers_state(ada, start):
    assert "Add a server" in ada.browser.get("/tools").text
    tracker = start()
    ada.add(start(oauth=True).url, "Locked").add(tracker.url).accept()
    tracker.list_also("new")
    ada.post("refresh")
    page = ada.browser.get("/tools").text
    assert [
        state for state in ("Not signed in", "Connected", "2 tools ready", "1 to look at") if state not in page
    ] == []


def test_starting_up_does_not_import_the_sdk():
    check = "import django, sys; django.setup(); import skillhub.urls; sys.exit('mcp' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_a_refresh_obeys_a_teams_host_block(ada, tracker):
    blocks.block(create_team("Acme", actor=ada.user), "host", tracker.url, actor=ada.user)
    assert "The team Acme blocks the host 127.0.0.1." in ada.post("refresh").text
