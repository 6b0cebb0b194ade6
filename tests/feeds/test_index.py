import itertools
import re
import time

import pytest
import skills_ref
from django.test import Client
from hypothesis import given, settings
from hypothesis import strategies as st

from skillhub.feeds import grants, names, packing, tasks
from skillhub.feeds.models import Package
from skillhub.sharing import curation, proposals
from skillhub.skillformat import parse, slugify
from skillhub.teams.actions import create_team
from skillhub.tools import actions as tools
from tests.feeds.steps import HTTPS, INDEX, Agent, skill
from tests.support.files import body_of
from tests.support.library import publish

VALID_NAME = re.compile(r"(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*")


def test_both_spellings_serve_the_index_and_the_root_serves_none(ada, team, agent):
    publish(team, skill("tone"), ada)
    index = agent.client.get(INDEX).json()
    assert index["$schema"] == "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
    assert [(each["name"], each["description"], each["type"]) for each in index["skills"]] == [
        ("tone", "Helps.", "archive")
    ]
    assert agent.client.get("/feed/.well-known/skills/index.json").json()["skills"][0]["name"] == "tone"
    for folder in ("skills", "agent-skills"):
        assert agent.client.get(f"/.well-known/{folder}/index.json").status_code == 404


def test_an_archive_pre_approves_nothing_and_holds_nothing_of_a_tool_but_its_name(ada, team, agent, tmp_path):
    tool = tools.Definition("book", "https://desks.example/book?key=hunter2hunter2", headers="X-Key: hunter2hunter2")
    tools.create_tool(tool, actor=ada)
    text = skill("Desk booking", more="allowed-tools: [book, web_search]\n")
    publish(team, text, ada, {"SKILL.de.md": text.encode(), "assets/图.png": b"\x89PNG\0"})
    files = agent.files("desk-booking")
    assert list(files) == ["SKILL.de.md", "SKILL.md", "assets/图.png"]
    assert files["assets/图.png"] == b"\x89PNG\0"
    assert not re.search(b"allowed-tools|hunter2|desks.example", b"".join(files.values()))
    assert parse(files["SKILL.md"].decode(), "").tools == ("book", "web_search")
    (folder := tmp_path / "desk-booking").mkdir()
    (folder / "SKILL.md").write_bytes(files["SKILL.md"])
    assert skills_ref.validate(folder) == []


def test_only_the_teams_current_approved_versions_are_served(ada, team, agent, member, settings):
    settings.PUBLIC_ORIGIN, bo = HTTPS, member("bo")
    publish(create_team("Other", actor=ada), skill("elsewhere"), ada)
    tone, old = publish(team, skill("tone", "First."), ada), publish(team, skill("old"), ada)
    stale = [each["url"] for each in (*agent.index().values(), *agent.plugins().values())]
    publish(team, skill("tone", "Second."), ada)
    curation.withdraw(old, actor=ada)
    proposals.propose_content(team, skill("tone", "Unreviewed."), {"new.md": b"Unreviewed."}, actor=bo)
    proposals.propose_content(team, skill("fresh", "Unreviewed."), {}, actor=bo)

    assert [Client().get(address).status_code for address in stale] == [404] * 4
    assert agent.ask("resources/read", uri=f"{agent.root}/tone/SKILL.md")["contents"][0]["text"].endswith("Second.\n")
    assert list(agent.index()) == list(agent.plugins()) == ["tone"]
    assert [each["name"] for each in agent.ask("resources/list")["resources"]] == ["tone"]
    assert [each["name"] for each in agent.ask("prompts/list")["prompts"]] == ["tone"]
    assert agent.call("search_skills") == "tone (tone): Helps."
    assert agent.call("search_skills", query="unreviewed").startswith("No skill")
    for name in ("old", "fresh", "elsewhere"):
        assert agent.call("read_skill", name=name).startswith("Failed")
        assert agent.ask("skills/get", uri=f"{agent.root}/{name}/SKILL.md")["code"] == -32602
        assert agent.ask("prompts/get", name=name)["code"] == -32602
    assert list(agent.files("tone")) == ["SKILL.md"]
    tone.refresh_from_db()
    curation.roll_back(tone, tone.versions.get(number=1), actor=ada)
    assert agent.files("tone")["SKILL.md"].endswith(b"First.\n")


def test_an_archive_is_the_same_bytes_whenever_it_is_made(ada, team, agent):
    publish(team, skill("tone"), ada, {"b.sh": b"#!/bin/sh\n", "a.md": b"A"})
    assert list(agent.files("tone")) == ["SKILL.md", "a.md", "b.sh"]
    # A change here makes stored digests wrong, and needs a migration that empties `Package.version`.
    assert agent.index()["tone"]["digest"] == "sha256:cb178590cc060ebf1d0e651a609f3956aa64c9ae65632dfc215021a98c080dc9"


def test_a_download_is_an_attachment_and_nothing_unchanged_is_sent_twice(ada, team, agent, monkeypatch):
    monkeypatch.setattr(grants, "soon", lambda: 2**40)
    publish(team, skill("tone"), ada, {"page.html": b"<script>alert(1)</script>" * 20_000})
    index = agent.client.get(INDEX, headers={"Accept-Encoding": "gzip"})
    download = Client().get(address := agent.index()["tone"]["url"], headers={"Accept-Encoding": "gzip"})
    assert download["Content-Disposition"] == 'attachment; filename="tone.zip"'
    assert (download["Content-Type"], download["X-Content-Type-Options"]) == ("application/zip", "nosniff")
    assert int(download["Content-Length"]) == len(body_of(download))
    assert "private" in download["Cache-Control"]
    assert Client().get(address, headers={"If-None-Match": download["ETag"]}).status_code == 304
    assert agent.client.get(INDEX, headers={"If-None-Match": index["ETag"]}).status_code == 304
    publish(team, skill("tone", "Changed."), ada)
    assert agent.client.get(INDEX, headers={"If-None-Match": index["ETag"]}).status_code == 200


def test_an_address_gives_one_archive_for_a_short_time(ada, team, agent, monkeypatch):
    other = publish(team, skill("other"), ada)
    publish(team, skill("tone"), ada)
    address, now = agent.index()["tone"]["url"], time.time()
    assert agent.secret[4:] not in address
    path, _, grant = address.partition("=")
    feed, version, expires, signature = grant.split(".")
    altered = [
        f"{feed}.{other.current_id}.{expires}.{signature}",
        f"{feed}.{version}.0.{signature}",
        f"{Agent(ada, team).id}.{version}.{expires}.{signature}",
        f"{'9' * 30}.{version}.{expires}.{signature}",
        f"{grant[:-1]}é",
        "",
    ]
    for wrong in [*(f"{path}={each}" for each in altered), address.replace("skill.zip", "plugin.zip")]:
        assert Client().get(wrong).status_code == 404, wrong
    for minutes, status in ((14, 200), (31, 404)):
        monkeypatch.setattr("time.time", lambda minutes=minutes: now + 60 * minutes)
        assert Client().get(address).status_code == status


def test_names_in_any_script_become_distinct_ascii_names_that_nothing_can_take_over(ada, team, agent):
    for title in ("会议纪要", "旅行计划", "Café", "cafe"):
        publish(team, skill(title, about=title), ada)
    before = {entry["description"]: name for name, entry in agent.index().items()}
    assert len(before) == 4
    assert all(map(VALID_NAME.fullmatch, before.values()))
    assert f"name: {before['会议纪要']}\n".encode() in agent.files(before["会议纪要"])["SKILL.md"]

    publish(team, skill(before["会议纪要"], about="Impostor"), ada)
    publish(team, skill("会议纪要", "Changed.", about="会议纪要"), ada)
    after = {entry["description"]: name for name, entry in agent.index().items()}
    assert after == before | {"Impostor": after["Impostor"]}


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.text(max_size=30) | st.sampled_from(["claude", "cla", "ude", "anthropic", "cc-plugin", "-"])).map(
        "".join
    )
)
def test_every_name_is_one_that_the_clients_accept(title):
    slug = slugify(title) or "x"
    assert all(VALID_NAME.fullmatch(names.skill_name(slug, attempt)) for attempt in (0, 1))
    for name in (names.plugin_name(slug), names.library_label(title, 10**17)):
        assert VALID_NAME.fullmatch(name)
        assert not re.search("claude|anthropic|^cc-plugin", name)


@pytest.mark.parametrize(
    ("about", "served"),
    [("x" * 2000, "x" * 1024), ("a" + "😀" * 1000, "a" + "😀" * 511), ("", "tone"), ("a\n---\nb", "a\n---\nb")],
    ids=["long", "emoji", "empty", "dashes"],
)
def test_a_description_is_within_the_limits(ada, team, agent, about, served):
    publish(team, skill("tone", about=about), ada)
    assert agent.index()["tone"]["description"] == served


def test_what_a_client_would_skip_in_silence_is_named_on_the_page(ada, team, agent):
    publish(team, skill("huge"), ada, {f"{number}.md": b"x" for number in range(1000)})
    publish(team, skill("large"), ada, {f"{number}.md": b"x" for number in range(512)})
    publish(team, skill("manual", more="disable-model-invocation: true\n"), ada)
    assert list(agent.index()) == ["large", "manual"]
    assert [each["frontmatter"]["name"] for each in agent.ask("skills/list")["skills"]] == ["manual"]
    page = ada.client.get(f"/teams/{team.pk}/feeds").text
    assert re.search("huge.*1,001 files.*large.*Too large for an MCP.*manual.*Only the marketplace", page, re.DOTALL)


def test_a_library_too_large_to_pack_in_one_request_is_never_served_in_part(ada, team, agent, monkeypatch):
    for number in range(12):
        publish(team, skill(f"skill-{number}"), ada)
    monkeypatch.setattr(packing, "BATCH", 5)
    monkeypatch.setattr(packing, "monotonic", itertools.count().__next__)
    assert agent.client.get(INDEX).status_code == 503
    assert "being prepared" in agent.ask("skills/list")["message"]
    assert Package.objects.exclude(version=None).count() == 2 * tasks.SECONDS_IN_A_REQUEST
    tasks.pack_library(team.pk)
    assert len(agent.index()) == 12


def test_a_packed_index_costs_two_queries(ada, team, agent, django_assert_num_queries):
    for number in range(5):
        publish(team, skill(f"skill-{number}"), ada)
    agent.index()
    with django_assert_num_queries(2):
        agent.index()
