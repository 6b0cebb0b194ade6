"""A skill's scripts, through a chat's own proposing, approving and running."""

import json

import pytest

from skillhub.chat import actions as chats
from skillhub.chat import decisions, leases, tasks
from skillhub.files import workspace
from skillhub.library import actions as library
from skillhub.library.binding import warnings
from skillhub.providers import Call, Reply
from skillhub.tools.sandbox import actions, machine
from tests.support.processes import unavailable

FILES = {
    "scripts/sum.py": b"import sys, rate\r\nprint(sys.argv[1:], rate.RATE)\r\n",
    "scripts/rate.py": b"RATE = 2",
    "scripts/copy": b'\xef\xbb\xbf#!/usr/bin/env bash\r\ncat "$1" "$CLAUDE_SKILL_DIR/assets/end" >out.txt\r\n',
    "scripts/spoil.sh": b"cd /skill; ls; chmod u+w . assets/end; echo x >assets/end",
    "scripts/hello.mjs": b"console.log(process.argv[2])",
    "scripts/old.rb": b"puts 1",
    "assets/end": b"!",
    "evals/answers.py": b"print(42)",
}


def text(name, fields):
    return f"---\nname: {name}\ndescription: Does sums.\n{fields}\n---\nRun it.\n"


@pytest.fixture
def add(ada):
    def add(name="sums", fields="allowed-tools: run_script", files=FILES):
        return library.create_skill(text(name, fields), actor=ada, files=files, enabled=True)

    return add


@pytest.fixture
def propose(ada, bubblewrap):
    def propose(*skills, **arguments):
        chat = chats.create_chat(actor=ada, pinned=skills)
        chats.send_message(chat, "Go")
        turn = leases.claim(chat.turns.get().pk, chat.pk)
        leases.finish_step(turn, Reply("", "", (Call("a", "run_script", json.dumps(arguments)),), {}, "", {}), "", [])
        return turn.calls.get()

    return propose


def approved(call):
    assert call.state == "pending", call.result
    decisions.approve_call(call)
    tasks.run_call(str(call.pk))
    call.refresh_from_db()
    return call.result


@pytest.mark.parametrize("listed", ["run_script", "run-shell"])
def test_a_script_runs_with_its_neighbours_and_its_arguments_as_data(add, propose, listed):
    call = propose(add(fields=f"allowed-tools: {listed}"), path="./scripts/sum.py", arguments=["a b", "$(c)"])
    assert call.card["look"]["facts"] == {
        "label": "scripts/sum.py of the skill sums",
        "code": "python3 /skill/scripts/sum.py 'a b' '$(c)'",
        "source": "import sys, rate\nprint(sys.argv[1:], rate.RATE)\n",
    }
    assert approved(call) == "['a b', '$(c)'] 2"


def test_a_shell_script_saved_on_windows_works_on_workspace_files(ada, add, propose):
    workspace.save(ada, "in.txt", b"hello")
    call = propose(add(), path="${CLAUDE_SKILL_DIR}/scripts/copy", arguments=["in.txt"], files=["in.txt"])
    assert "out.txt" in approved(call)
    assert workspace.read(ada, "out.txt") == b"hello!"
    call.turn.chat.refresh_from_db()
    assert call.turn.chat.private_origins == ["files"]


def test_javascript_runs(add, propose):
    if "node" not in machine.probe().programs:
        unavailable("node is not installed")
    assert approved(propose(add(), path="scripts/hello.mjs", arguments=["hi"])) == "hi"


def test_the_skills_files_are_read_only_and_its_tests_are_not_there(add, propose):
    result = approved(propose(add(), path="scripts/spoil.sh"))
    assert "Output:\nassets\nscripts\nchmod" in result
    assert result.endswith("assets/end: Read-only file system")


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("scripts/old.rb", "Only Python, shell and JavaScript"),
        ("scripts/hello.mjs", "node is not installed"),
        ("evals/answers.py", "no script"),
        ("../../bin/sh", "These can be run: scripts/copy (skill sums)"),
    ],
)
def test_what_cannot_run_is_refused_before_anyone_is_asked(add, propose, monkeypatch, path, cause):
    monkeypatch.setattr(machine, "probe", lambda: machine.Machine(("bash", "python3")))
    call = propose(add(), path=path)
    assert (call.state, cause in call.result) == ("refused", True)


@pytest.mark.parametrize(
    "fields",
    [
        "allowed-tools: Bash Bash(python3 *) run_python",
        "allowed-tools: run_shell\ndisallowed-tools: run_script",
        "allowed-tools: run_script",
    ],
)
def test_a_skill_that_does_not_ask_for_it_runs_no_script_and_is_told(ada, add, propose, fields):
    if fields == "allowed-tools: run_script":
        actions.create_tool(actions.Definition("run_script", "true"), actor=ada)
    skill = add(fields=fields)
    other = add("other", "allowed-tools: run_shell", {"scripts/own.sh": b"true"})
    assert propose(skill, path="scripts/sum.py").state == "refused"
    assert propose(skill, other, path="scripts/sum.py").state == "refused"
    assert any("cannot run its scripts" in each.message for each in warnings(skill, ada))
    assert warnings(other, ada) == []


def test_an_inactive_skills_script_is_refused_and_two_of_one_path_need_a_name(add, propose):
    first, second = add(), add("twin", files={"scripts/sum.py": b"print('twin')"})
    assert propose(second, path="scripts/sum.py", skill="sums").state == "refused"
    assert "one of: sums, twin" in propose(first, second, path="scripts/sum.py").result
    assert approved(propose(first, second, path="scripts/sum.py", skill="twin")) == "twin"


@pytest.mark.parametrize("changed", ["scripts/sum.py", "scripts/rate.py"])
def test_a_file_that_changed_after_the_proposal_stops_the_call(ada, add, propose, changed):
    call = propose(skill := add(), path="scripts/sum.py")
    library.change_skill(skill, skill.version.text, actor=ada, files=FILES | {changed: b"RATE = 3"})
    assert "have changed, so it was not run" in approved(call)
