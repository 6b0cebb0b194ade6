"""The feeds of a running instance, read by the clients that people use."""

import asyncio
import itertools
import re
import shlex
import sqlite3
from contextlib import asynccontextmanager, closing
from types import SimpleNamespace

import httpx
import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client
from mcp.extensions.skills.client import SkillsClientExtension

from tests.feeds.steps import HTTPS, skill
from tests.support import agents
from tests.support.people import Clerk

LOGO = b"\x89PNG\0\xff" * 100_000


def approve(person, team, skill_id):
    """In a team of one, a proposal needs no review."""
    person.ok("POST", f"teams/{team}/proposals", {"skill": skill_id})


def open_library(person, folder):
    (source := folder / "desk-booking").mkdir()
    (source / "SKILL.md").write_text(skill("Desk booking", "Search first.", more="allowed-tools: web_search\n"))
    (source / "楼层 #1.png").write_bytes(LOGO)
    assert person.hub.run("import", str(source), "--user", person.email).returncode == 0
    team = person.ok("POST", "teams", {"name": "Acme"})["id"]
    desk = person.ok("GET", "skills?q=desk-booking")["items"][0]["id"]
    for each in (desk, person.add_skill(skill("会议纪要", about="😀" * 1000))):
        approve(person, team, each)
    feed = person.ok("POST", f"teams/{team}/feeds", {"name": "Laptop"})
    return SimpleNamespace(team=team, desk=desk, **feed)


def test_the_skills_command_installs_updates_and_is_shut_out(clerk, tmp_path):
    (home := tmp_path / "home").mkdir()
    agents.skills(home, "--version")  # Skips before any work, if it cannot run.
    library = open_library(ada := clerk.add(), tmp_path)
    setting, npx, program, *arguments = library.use["skills"].split()
    assert (setting, npx, program) == ("DO_NOT_TRACK=1", "npx", "skills")
    arguments += ["--yes", "--agent", "codex"]

    added = agents.skills(home, *arguments)
    installed = home / ".agents/skills"
    assert len(list(installed.glob("*/SKILL.md"))) == 2, added.stdout
    assert (installed / "desk-booking/楼层 #1.png").read_bytes() == LOGO
    assert "allowed-tools" not in (installed / "desk-booking/SKILL.md").read_text()
    assert "up to date" in agents.skills(home, "update", "--global", "--yes").stdout

    ada.ok("PUT", f"skills/{library.desk}", {"text": skill("Desk booking", "Ask for the floor.")})
    approve(ada, library.team, library.desk)
    updated = agents.skills(home, "update", "--global", "--yes")
    assert "Ask for the floor." in (installed / "desk-booking/SKILL.md").read_text(), updated.stdout

    ada.ok("DELETE", f"teams/{library.team}/feeds/{library.id}")
    assert "Failed to check" in agents.skills(home, "update", "--global", "--yes").stdout
    (other_home := tmp_path / "other").mkdir()
    assert agents.skills(other_home, *arguments).returncode == 1
    assert list(other_home.rglob("SKILL.md")) == []
    assert library.secret not in clerk.hub.log


@asynccontextmanager
async def connected(hub, path, protocol, headers):
    """Each request goes to the next web process."""
    ports = itertools.cycle(hub.ports)

    async def balance(request):
        request.url = request.url.copy_with(port=next(ports))

    async with httpx2.AsyncClient(
        headers=headers, event_hooks={"request": [balance]}, trust_env=False, timeout=60
    ) as http:
        transport = streamable_http_client(hub.url + path, http_client=http)
        async with mcp.Client(transport, mode=protocol, extensions=[SkillsClientExtension()]) as client:
            yield client


async def use_everything(client):
    skills = client.extension(SkillsClientExtension)
    listed = await skills.list_skills()
    assert (len(listed.skills), listed.cache_scope) == (2, "private")
    for entry in listed.skills:  # The client checks each digest, and the frontmatter.
        assert entry.name in (await skills.read_file(entry)).text
    desk = (await skills.get_skill(listed.skills[0].uri)).skill
    assert (await skills.read_file(desk, "楼层 #1.png")).content == LOGO
    assert "allowed-tools" not in desk.frontmatter

    resources = (await client.list_resources()).resources
    assert [each.mime_type for each in resources] == ["text/markdown", "image/png", "text/markdown"]
    assert [tool.name for tool in (await client.list_tools()).tools] == ["search_skills", "read_skill"]
    assert (await client.call_tool("search_skills", {"query": "desk"})).content[0].text.startswith("desk-booking ")
    assert "Search first." in (await client.call_tool("read_skill", {"name": "desk-booking"})).content[0].text
    assert [each.title for each in (await client.list_prompts()).prompts] == ["Desk booking", "会议纪要"]
    assert (await client.get_prompt("desk-booking", {"request": "Friday"})).messages[0].content.text.endswith("Friday")


@pytest.mark.parametrize(("protocol", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_the_mcp_client_reads_the_library_until_the_secret_is_revoked(clerk, tmp_path, protocol, version):
    library = open_library(ada := clerk.add(), tmp_path)

    async def story():
        async with connected(clerk.hub, f"/feed/{library.secret}/mcp", protocol, {}) as client:
            await use_everything(client)
        async with connected(clerk.hub, "/feed/mcp", protocol, {"Authorization": f"Bearer {library.secret}"}) as client:
            assert client.protocol_version == version
            await use_everything(client)
            ada.ok("DELETE", f"teams/{library.team}/feeds/{library.id}")
            with pytest.raises(mcp.MCPError):
                await client.list_prompts()

    asyncio.run(story())


@pytest.mark.parametrize("mode", ["embedded"])
def test_claude_code_connects_with_the_command_that_is_given(clerk, tmp_path):
    ada = clerk.add()
    team = ada.ok("POST", "teams", {"name": "Acme"})["id"]
    _, *arguments = shlex.split(ada.ok("POST", f"teams/{team}/feeds", {"name": "Laptop"})["use"]["mcp"])
    assert agents.claude(tmp_path, *arguments).returncode == 0
    assert "Connected" in agents.claude(tmp_path, "mcp", "get", f"acme-skillhub-{team}").stdout


@pytest.mark.parametrize("mode", ["embedded"])
def test_behind_a_proxy_the_feeds_work_and_a_failure_logs_no_secret(new_hub, tmp_path):
    hub = new_hub({"SKILLHUB_URL": HTTPS, "PYTHONPROFILEIMPORTTIME": "1"}).start()
    with closing(Clerk(hub)) as clerk:
        library = open_library(clerk.add(), tmp_path)
    base = f"/feed/{library.secret}"
    assert library.use["index_url"] == HTTPS + base
    with httpx.Client(base_url=hub.url, headers={"Host": "hub.example.com"}, timeout=30) as proxy:
        marketplace = proxy.get(f"{base}/marketplace.json")
        address = marketplace.json()["plugins"][0]["source"]["url"]
        assert LOGO in proxy.get(address.removeprefix(HTTPS)).content
        assert proxy.post(f"{base}/mcp", content=b" " * (2**20 + 1)).status_code == 413

        async def use_mcp():
            async with connected(hub, f"{base}/mcp", "auto", {"Host": "hub.example.com", "Origin": HTTPS}) as client:
                await use_everything(client)

        assert " mcp.server" not in hub.log
        asyncio.run(use_mcp())
        assert " mcp.server" in hub.log

        with closing(sqlite3.connect(tmp_path / "data/skillhub.sqlite3")) as database:
            database.execute("DROP TABLE feeds_package")
        replies = [proxy.get(base + end) for end in ("", "/nothing", "/marketplace.json")]
    assert [reply.status_code for reply in replies] == [404, 404, 500]
    assert {reply.headers["Referrer-Policy"] for reply in [*replies, marketplace]} == {"no-referrer"}
    assert re.search(r'"A request failed".*"route": "/feed/marketplace.json".*Traceback', hub.log)
    assert library.secret not in hub.log + "".join(reply.text for reply in replies)
