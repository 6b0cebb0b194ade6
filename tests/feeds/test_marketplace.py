import json

import pytest
import yaml
from django.test import Client

from tests.feeds.steps import HTTPS, MARKETPLACE, Agent, skill
from tests.support import agents
from tests.support.library import publish

RESTRICTED = (
    "allowed-tools: Bash\ndisable-model-invocation: yes\nuser-invocable: false\ndisallowed-tools: Bash(rm *) Write\n"
)


@pytest.fixture(autouse=True)
def _on_https(settings):
    settings.PUBLIC_ORIGIN = HTTPS


def test_a_plugin_keeps_a_skills_restrictions_and_none_of_its_grants(ada, team, agent):
    publish(team, skill("deploy", "Go.\n\n---\n\nStop.", more=RESTRICTED), ada, {"hooks/hooks.json": b"{\n---\n}"})
    files = agent.plugin_files("deploy")
    assert json.loads(files.pop(".claude-plugin/plugin.json")) == {"name": "deploy", "description": "Helps."}
    _, header, body = files.pop("skills/deploy/SKILL.md").decode().split("---\n", 2)
    assert files == {"skills/deploy/hooks/hooks.json": b"{\n---\n}"}
    fields = yaml.safe_load(header)
    assert (fields["disable-model-invocation"], fields["user-invocable"]) == (True, False)
    assert fields["disallowed-tools"] == ["Bash(rm *)", "Write"]
    assert "allowed-tools" not in fields
    assert body == "\nGo.\n\n---\n\nStop.\n"


def test_a_marketplace_fetched_long_ago_still_installs_and_keeps_its_name(ada, team, agent, monkeypatch):
    publish(team, skill("tone"), ada)
    address = agent.plugins()["tone"]["url"]
    assert address.startswith(f"{HTTPS}/feed-files/")
    team.name = "Renamed"
    team.save()
    monkeypatch.setattr("time.time", lambda: 4_000_000_000)
    assert Client().get(address).status_code == 200
    assert agent.client.get(MARKETPLACE).json()["name"] == f"acme-skillhub-{team.pk}"


@pytest.mark.parametrize(
    ("origin", "cause"),
    [
        ("", "only over HTTPS"),
        ("http://hub.example.com", "only over HTTPS"),
        ("https://localhost:8443", "loopback"),
        ("https://[::1]", "loopback"),
    ],
)
def test_no_marketplace_is_offered_where_claude_code_would_refuse_it(ada, team, settings, origin, cause):
    settings.PUBLIC_ORIGIN = origin
    agent = Agent(ada, team)
    assert agent.use["marketplace"] is None
    assert cause in agent.client.get(MARKETPLACE).json()["detail"]
    page = ada.client.get(f"/teams/{team.pk}/feeds").text
    assert cause in page
    assert "marketplace add" not in page


def test_claude_codes_own_validator_accepts_the_marketplace_and_each_plugin(ada, team, tmp_path):
    team.name = "Official Anthropic Agent Skills"
    team.save()
    for name in ("claude-api", "official-anthropic", "cc-plugin-x", "会议纪要"):
        publish(team, skill(name, more=RESTRICTED), ada)
    agent = Agent(ada, team)
    assert agent.use["marketplace"] == f"claude plugin marketplace add {HTTPS}/feed/{agent.secret}/marketplace.json"
    folders = {name: agent.plugin_files(name) for name in agent.plugins()}
    folders["market"] = {".claude-plugin/marketplace.json": agent.client.get(MARKETPLACE).content}
    assert len(folders) == 5
    for name, files in folders.items():
        for path, data in files.items():
            (tmp_path / name / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name / path).write_bytes(data)
        checked = agents.claude(tmp_path, "plugin", "validate", name)
        assert (checked.returncode, "Validation passed" in checked.stdout) == (0, True), checked.stdout
