import json
from datetime import timedelta

import pytest
from django.utils import timezone

from skillhub.files import workspace
from skillhub.library.models import Skill
from skillhub.tools import actions as http_tools
from skillhub.tools import lifecycle
from skillhub.tools.access import some_tools
from skillhub.tools.base import ToolError
from skillhub.tools.sandbox import actions
from skillhub.tools.sandbox.models import ShellTool
from tests.transfer.steps import run, words

SHOUT = {
    "name": "shout",
    "command": "printf %s {text} |\r\n tr a-z A-Z",
    "parameter_name": ["text", ""],
    "parameter_type": ["string", "string"],
    "parameter_need": ["required", "required"],
    "parameter_description": ["", ""],
}


@pytest.fixture
def shout(ada):
    assert ada.client.post("/tools/shell/new", SHOUT).status_code == 302
    return ShellTool.objects.get()


def test_a_saved_tool_runs_and_always_asks(bubblewrap, ada, shout, use, named):
    assert use("shout", text="it's $(ok)").text == "IT'S $(OK)"
    plan = named("shout").plan(ada, {"text": "a"})
    assert (plan.effects.always_asks, plan.look.facts["code"]) == (True, "printf %s {text} |\n tr a-z A-Z")
    with pytest.raises(ToolError, match="'files' was unexpected"):
        use("shout", text="a", files=["a.txt"])


def test_only_its_owner_finds_it_and_only_a_change_makes_a_version(ada, join, shout):
    def versions(user):
        return [each.version for each in some_tools(user, refs=[f"shell:{shout.pk}"], keys=[]) if each.name == "shout"]

    ada.client.post(f"/tools/shell/{shout.pk}", SHOUT)
    assert (versions(ada), versions(join("bo"))) == ([1], [])
    ada.client.post(f"/tools/shell/{shout.pk}", SHOUT | {"command": "echo {text}"})
    assert versions(ada) == [2]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": "SHOUT"}, "already have a tool named SHOUT"),
        ({"name": "track-parcel"}, "already have a tool named track-parcel"),
        ({"name": "load_skill"}, "The chat itself uses"),
        ({"command": "echo typed"}, "does not use {text}"),
        ({"command": "echo {txet}"}, "no parameter txet"),
        ({"parameter_name": ["text", "text"]}, "same name"),
        ({"parameter_name": ["text", "two words"]}, "needs a name"),
        ({"parameter_name": ["files", ""], "command": "cat {files}", "takes_files": "on"}, "another name"),
    ],
)
def test_a_fault_is_named_and_nothing_typed_is_lost(ada, shout, change, cause):
    http_tools.create_tool(http_tools.Definition("track_parcel", "https://parcels.example/"), actor=ada)
    page = ada.client.post("/tools/shell/new", SHOUT | {"name": "other", "description": "All my words"} | change)
    assert cause in words(page)
    assert "All my words" in page.text
    assert ShellTool.objects.count() == 1


def test_a_deleted_tool_comes_back_unless_its_name_is_taken_or_a_day_has_passed(ada, shout):
    path = f"/tools/shell/{shout.pk}"
    assert f"{path}/restore" in ada.client.post(f"{path}/delete", follow=True).text
    assert ada.client.get(path).status_code == 404
    other = actions.create_tool(actions.Definition("shout", "true"), actor=ada)
    assert "already have" in ada.client.post(f"{path}/restore", follow=True).text
    lifecycle.delete_tool(other)
    actions.purge_deleted_shell_tools()
    ada.client.post(f"{path}/restore")
    ShellTool.objects.filter(pk=other.pk).update(deleted_at=timezone.now() - timedelta(days=2))
    actions.purge_deleted_shell_tools()
    assert list(ShellTool.objects.values_list("pk", "deleted_at")) == [(shout.pk, None)]


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        ({"trial-text": "<b>"}, "<B>"),
        ({}, "Give a value to test with."),
        ({"command": "echo '{text}"}, "Command: A ' in the command is never closed."),
        ({"parameter_type": ["integer"] * 2, "trial-text": "many"}, "Enter a number"),
        ({"parameter_type": ["integer"] * 2, "trial-text": "1.5"}, "not of type 'integer'"),
        ({"command": "cat {text}", "trial-text": "a.txt"}, "status 1"),
        ({"command": "cat {text}", "trial-text": "a.txt", "takes_files": "on", "trial-files": "a.txt\r\n"}, "inside"),
    ],
)
def test_the_test_button_runs_what_is_on_the_page(bubblewrap, ada, change, shown):
    workspace.save(ada, "a.txt", b"inside")
    assert shown in words(ada.client.post("/tools/shell/test", SHOUT | change))
    assert not ShellTool.objects.exists()


def anylm_files(folder, command):
    params = [{"name": "text", "required": True}, {"name": "spare", "required": True}]
    tool = {"name": "shout", "kind": "shell", "command": command, "url": "", "params": params}
    skill = {"name": "Loud", "instructions": "Shout.", "toolNames": ["shout"]}
    for name, record in (("anylm-tools.json", tool), ("anylm-skills.json", skill)):
        (folder / name).write_text(json.dumps({"custom": [record]}))
    return folder


def test_an_anylm_shell_tool_is_imported_bound_and_run(bubblewrap, ada, use, tmp_path):
    source = anylm_files(tmp_path, "echo {text}{end} ${USER} | tr a-z A-Z")
    said = run("import", source, "--user", ada.email).output
    assert all(part in said for part in ("no network", 'does not use "spare"', 'uses "end"', "Made the tool shout"))
    assert Skill.objects.get(owner=ada).bindings == {"shout": f"shell:{ShellTool.objects.get().pk}"}
    assert 'value="end"' in ada.client.get(f"/tools/shell/{ShellTool.objects.get().pk}").text
    assert use("shout", text="a'b").text == "A'B SANDBOX"
    assert "2 unchanged" in run("import", source, "--user", ada.email).output
    assert "is taken" in run("import", anylm_files(tmp_path, "echo {text}"), "--user", ada.email).output


@pytest.mark.parametrize(("command", "cause"), [("", "has no command"), ("eval {text}", "run as shell code")])
def test_an_anylm_tool_that_cannot_be_made_says_why(ada, tmp_path, command, cause):
    assert cause in run("import", anylm_files(tmp_path, command), "--user", ada.email).output
    assert not ShellTool.objects.exists()
