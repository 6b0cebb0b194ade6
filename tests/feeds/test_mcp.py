import pytest

from skillhub.feeds.mcp import shelf, tools
from tests.feeds.steps import HTTPS, skill
from tests.support.library import publish


@pytest.mark.parametrize(
    ("method", "key", "sizes"),
    [
        ("skills/list", "skills", [1, 2, 2]),
        ("resources/list", "resources", [4, 2, 2]),
        ("prompts/list", "prompts", [2, 2, 1]),
    ],
)
def test_lists_are_paged_by_skills_and_by_files(ada, team, agent, monkeypatch, method, key, sizes):
    monkeypatch.setattr(shelf, "SKILLS_A_PAGE", 2)
    monkeypatch.setattr(shelf, "FILES_A_PAGE", 4)
    for name in "edcba":
        publish(team, skill(name), ada, {f"{number}.md": b"x" for number in range(3 * (name == "a"))})
    pages = [agent.ask(method)]
    while cursor := pages[-1].get("nextCursor"):
        pages.append(agent.ask(method, cursor=cursor))
    assert [len(page[key]) for page in pages] == sizes
    assert len({str(item) for page in pages for item in page[key]}) == sum(sizes)
    assert agent.ask(method, cursor="\0")["code"] == -32602


def test_a_model_searches_in_any_script_and_reads_on(ada, team, agent, monkeypatch):
    monkeypatch.setattr(tools, "MATCHES_A_PAGE", 1)
    publish(team, skill("会议纪要", about="整理会议记录并列出待办事项"), ada)
    publish(team, skill("tone", "Avoid jargon."), ada, {"long.txt": b"a" * 40_000 + b"end", "logo.png": b"\0"})
    name, _, rest = agent.call("search_skills", query="会议记录").partition(" ")
    assert rest == "(会议纪要): 整理会议记录并列出待办事项"
    assert "Be brief." in agent.call("read_skill", name=name)
    assert agent.call("search_skills").endswith("offset=1.]")
    assert agent.call("search_skills", query="jargon") == "tone (tone): Helps."
    assert agent.call("read_skill", name="tone").endswith("[Files of tone, for read_skill: logo.png, long.txt]")
    assert agent.call("read_skill", name="tone", path="long.txt").endswith("offset=40000.]")
    assert agent.call("read_skill", name="tone", path="long.txt", offset=40_000) == "end"
    assert "not text" in agent.call("read_skill", name="tone", path="logo.png")


def test_who_may_start_a_skill_decides_between_tool_and_prompt(ada, team, agent):
    publish(team, skill("deploy", more="disable-model-invocation: true\n"), ada, {"steps.md": b"One."})
    publish(team, skill("lore", more="user-invocable: false\n"), ada)
    assert agent.call("search_skills") == "lore (lore): Helps."
    assert agent.call("read_skill", name="deploy").startswith("Failed")
    assert agent.call("read_skill", name="deploy", path="steps.md") == "One."
    assert [each["name"] for each in agent.ask("prompts/list")["prompts"]] == ["deploy"]
    assert agent.ask("prompts/get", name="lore")["code"] == -32602


@pytest.mark.parametrize(("body", "text"), [("Greet $ARGUMENTS now.", "Greet Bo now."), ("Greet.", "Greet.\n\nBo")])
def test_a_prompt_takes_what_was_typed_after_it(ada, team, agent, body, text):
    publish(team, skill("greet", body), ada)
    assert agent.ask("prompts/get", name="greet", arguments={"request": "Bo"})["messages"][0]["content"]["text"] == text


def test_bad_input_is_named_and_logs_no_error(ada, team, agent, caplog):
    publish(team, skill("tone"), ada, {"a.md": b"A"})
    publish(team, skill("other"), ada)
    for uri in (
        "",
        "skill://tone/SKILL.md",
        *(f"{agent.root}/{end}" for end in ("tone", "tone/../other/SKILL.md", "\0/x")),
    ):
        assert [agent.ask(method, uri=uri)["code"] for method in ("skills/get", "resources/read")] == [-32602] * 2
    assert agent.ask("skills/get", uri=f"{agent.root}/tone/a.md")["code"] == -32602
    assert agent.ask("tools/call", name="write_skill")["code"] == -32602
    assert agent.call("read_skill") == "Failed: name: Field required."
    assert agent.call("search_skills", offset=10**30).startswith("Failed: offset")
    assert agent.call("search_skills", query="\0\"'*" * 10_000).startswith("No skill")
    for body in (b"", b"[]", b"\xff", b"[" * 100_000):
        assert agent.client.post("/feed/mcp", body, "application/json", headers={"Accept": "*/*"}).status_code == 400
    assert agent.client.get("/feed/mcp").status_code == 405
    assert [record for record in caplog.records if record.levelname == "ERROR"] == []


def test_a_page_of_another_site_is_refused(agent, settings):
    settings.PUBLIC_ORIGIN = HTTPS
    assert agent.post("tools/list", Origin=HTTPS, Host="hub.example.com").status_code == 200
    assert agent.post("tools/list", Origin="https://elsewhere.example").status_code == 403
