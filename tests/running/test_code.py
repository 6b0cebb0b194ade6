from contextlib import closing, suppress

import psutil
import pytest

from tests.support.people import Clerk, states
from tests.support.processes import eventually
from tests.support.sandbox import need_bubblewrap

SKILL = "---\nname: sums\ndescription: Does sums.\nallowed-tools: run_python run_shell\n---\nCalculate.\n"


def test_a_file_that_one_command_makes_can_be_given_to_the_next(ada, model):
    need_bubblewrap()
    chat = ada.chat(skills=[ada.add_skill(SKILL)])
    model.will_call("run_shell", command="seq 100 >n.txt")
    model.will_call("run_shell", command="awk '{s += $1} END {print s}' n.txt", files=["n.txt"])
    model.will_call("run_python", code="print('a\\0')\n5050 / 100")
    state = chat.send("Add up to a hundred")
    for done in range(3):
        assert states(state) == ["done"] * done + ["pending"]
        state = chat.approve(state["calls"][-1])
    assert [call["result"] for call in state["calls"][1:]] == ["5050", "a\ufffd\n50.5"]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def names_below(process):
    with suppress(psutil.NoSuchProcess):  # One that ended between being listed and being asked.
        return {each.name() for each in process.children(recursive=True)}
    return set()


@pytest.mark.parametrize("mode", ["embedded"])
def test_no_code_runs_before_it_is_needed_or_after_skillhub_is_killed(new_hub, environment, model):
    need_bubblewrap()
    hub = new_hub(environment).start()
    server = psutil.Process(hub.processes[0].pid)
    assert server.children() == []
    with closing(Clerk(hub)) as clerk:
        ada = clerk.add()
    chat = ada.chat(skills=[ada.add_skill(SKILL)])
    model.will_call_all(
        ("run_python", {"code": "while True: pass"}), ("run_shell", {"command": "setsid sleep 25 & wait"})
    )
    for call in chat.send("Go")["calls"]:
        chat.decide(call)
    eventually(lambda: {"monty", "sh", "sleep"} <= names_below(server))
    children = server.children(recursive=True)
    hub.stop()
    eventually(lambda: all(map(has_ended, children)), seconds=15)
