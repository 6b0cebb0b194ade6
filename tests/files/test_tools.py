import uuid

import pytest

from skillhub.files import access, trash, workspace
from skillhub.tools.base import ToolContext, ToolError
from skillhub.tools.workspace import TOOLS

BY_NAME = {tool.name: tool for tool in TOOLS}
ANYLM = {
    "read_file": ["path"],
    "list_directory": [],
    "find_files": ["query"],
    "write_file": ["path", "content"],
    "create_directory": ["path"],
    "move_path": ["from", "to"],
    "copy_path": ["from", "to"],
    "delete_path": ["path"],
    "generate_document": ["format", "title", "content"],
}


def test_the_tools_take_anylms_arguments_and_only_reads_do_not_ask():
    assert {name: tool.parameters.get("required", []) for name, tool in BY_NAME.items()} == ANYLM
    reads = [tool for tool in TOOLS if not tool.effects.risky]
    assert [tool.name for tool in reads] == ["read_file", "list_directory", "find_files"]
    assert {(t.effects.reads_private, t.effects.returns_outside, t.effects.origin) for t in reads} == {
        (True, True, "files")
    }


def test_write_arrange_find_and_read(ada, run):
    written = run("write_file", path="/Notes/plan.md", content="Tea 茶\n")
    assert written.files == (("plan.md", workspace.find(ada, "Notes/plan.md").download_path),)
    run("create_directory", path="Archive")
    assert run("move_path", **{"from": "notes", "to": "archive"}) == "Moved to Archive/Notes."
    run("copy_path", **{"from": "Archive/Notes/plan.md", "to": "New/"})
    assert run("list_directory", path=".") == "Archive/\nNew/"
    for query in ("*.MD", "**/*.md", "PLAN", "plan .md"):
        found = [line.partition(" (")[0] for line in run("find_files", query=query).splitlines()]
        assert found == ["Archive/Notes/plan.md", "New/plan.md"]
    assert run("find_files", query="plan", path="New").startswith("New/plan.md (8 bytes")
    assert run("read_file", path="new/plan.md") == "Tea 茶\n"


def test_the_card_says_what_is_replaced_and_the_old_text_can_be_restored(ada, plan, run):
    workspace.save(ada, "a.txt", b"Old")
    assert plan("write_file", path="A.txt", content="New").summary.startswith("Replaces a.txt (3 bytes).")
    run("write_file", path="A.txt", content="New")
    restored = trash.restore(ada, access.deletions(ada).get().pk)
    assert (workspace.read(ada, "a.txt"), workspace.read(ada, restored.path)) == (b"New", b"Old")


def test_a_card_that_promised_a_new_file_replaces_nothing(ada, plan):
    shown = plan("write_file", path="a.txt", content="The model's")
    assert plan("write_file", **shown.arguments) == shown
    workspace.save(ada, "a.txt", b"Uploaded meanwhile")
    result = BY_NAME["write_file"].run(ToolContext(uuid.uuid4(), 30, ada), shown.arguments)
    assert (result.files[0][0], workspace.read(ada, "a.txt")) == ("a (2).txt", b"Uploaded meanwhile")


def test_the_card_says_how_much_is_deleted(ada, plan):
    for path in ("Old/a", "Old/deep/b", "Older/c"):
        workspace.save(ada, path, bytes(1024))
    assert plan("delete_path", path="old").summary.startswith("Deletes the folder Old with 2 files (2.0 KB).")


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("delete_path", {"path": "/"}, "Give the path"),
        ("delete_path", {"path": "missing"}, "nothing at missing"),
        ("write_file", {"path": "../a", "content": ""}, "top of the workspace"),
        ("write_file", {"path": "Report.PDF", "content": ""}, "generate_document"),
        ("write_file", {"path": "Notes", "content": ""}, "is a folder"),
        ("move_path", {"from": "a", "to": "Notes"}, "Notes/a already exists"),
        ("generate_document", {"format": "exe", "title": "a", "content": ""}, "format"),
    ],
)
def test_a_call_that_cannot_work_is_refused_before_anyone_is_asked(ada, plan, name, arguments, cause):
    workspace.save(ada, "a", b""), workspace.save(ada, "Notes/a", b"")
    with pytest.raises(ToolError, match=cause):
        plan(name, **arguments)


def test_a_document_gets_a_safe_and_free_name(ada, run):
    names = [run("generate_document", format="md", title="../Q1/Q2", content="Hi").files[0][0] for _ in range(2)]
    assert names == ["..-Q1-Q2.md", "..-Q1-Q2 (2).md"]
    assert workspace.read(ada, f"Documents/{names[0]}") == b"# ../Q1/Q2\n\nHi\n"


def test_a_document_that_cannot_be_drawn_is_an_error_and_no_file(ada, run):
    with pytest.raises(ToolError, match=r"cannot show ש \(U\+05E9\), क \(U\+0915\), 🦊 \(U\+1F98A\)\..*docx"):
        run("generate_document", format="pdf", title="ש", content="क `🦊`")
    assert not access.own_files(ada).exists()
