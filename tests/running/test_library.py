"""Search and bundled files, on both databases."""

import re
from urllib.parse import quote

from tests.support.people import states

SKILLS = {
    "Ledger": "# Ledger\nKeeps the books.\n\n## Instructions\nReconcile Überweisung, счёт-фактура, O'Neil's.",
    "会议纪要": "# 会议纪要\n整理会议记录并列出待办事项\n\n## Instructions\n先确认参加人员名单。",
    "Reconciler": "# Reconciler\nCompares lists.\n\n## Instructions\nहिन्दी में जवाब दें।",
}
SEARCHES = {
    "reconcile": ["Reconciler", "Ledger"],
    "ÜBERWEIS": ["Ledger"],
    "СЧЁТ books": ["Ledger"],
    "o'neil": ["Ledger"],
    "हिन्दी": ["Reconciler"],
    "参加人员": ["会议纪要"],
    "单": ["会议纪要"],
    "帮忙整理今天的会议记录": ["会议纪要"],
    "reconcile nothing": [],
    "人参": [],
    "\"* OR ' | ! NEAR( \\ %": [],
}


def test_search_covers_names_descriptions_and_bodies_in_any_script(ada, clerk):
    ids = {name: ada.add_skill(text) for name, text in SKILLS.items()}

    def search(query, person=ada):
        found = person.ok("GET", f"skills?q={quote(query)}")["items"]
        return [skill["name"] for skill in found if skill["name"] in SKILLS]  # Not the built-in ones.

    assert {query: search(query) for query in SEARCHES} == SEARCHES
    assert search("Überweisung", clerk.add()) == []
    ada.ok("PUT", f"skills/{ids['Ledger']}", {"text": "# Ledger\nKeeps the books.\n\n## Instructions\nAmortise."})
    assert (search("Überweisung"), search("amortise")) == ([], ["Ledger"])


def test_a_body_of_all_different_words_can_be_saved(ada):
    words = " ".join(f"w{number}" for number in range(130_000))
    ada.add_skill(f"# Wordy\nHas words.\n\n## Instructions\nNeedle {words}")
    assert ada.ok("GET", "skills?q=needle")["count"] == 1


def bundle(person, skill, files):
    draft = person.pages.get(f"/skills/{skill}").headers["Location"]
    for path, text in files.items():
        assert person.submit(f"{draft}/keep", pane=f"file:{path}", text=text).status_code == 200
    assert re.search("Saved as version", person.submit(f"{draft}/save").text)


def test_the_model_reads_files_on_demand_and_only_of_active_skills(ada, model):
    bundle(ada, ada.diary, {"ref/rooms.md": "Room 7", "evals/evals.json": "ANSWERS"})
    bundle(ada, ada.add_skill(SKILLS["Ledger"]), {"ref/rates.md": "SECRET"})
    paths = ["${CLAUDE_SKILL_DIR}/ref/rooms.md", ".", "ref/rates.md", "../ledger/ref/rates.md", "evals/evals.json"]
    calls = [{"path": path} for path in paths] + [{"path": "ref/rates.md", "skill": "ledger"}]
    model.will_call_all(*(("read_skill_file", arguments) for arguments in calls))
    assert states(ada.chat().send("/diary rooms")) == ["done"] * 2 + ["refused"] * 4
    assert model.results[:2] == ["Room 7", "diary: ref/rooms.md"]
    assert ("ref/rooms.md" in model.system, "Room 7" in model.system) == (True, False)

    model.will_call("read_skill_file", path="ref/rooms.md")
    assert states(ada.chat().send("Hello")) == ["refused"]
