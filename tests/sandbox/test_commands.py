"""run_shell: files in and out, and a machine with no sandbox."""

import pytest

from skillhub.files import workspace
from skillhub.files.access import own_files
from skillhub.tools.base import ToolError
from skillhub.tools.sandbox import limits


def held(user):
    return {file.path: workspace.read(user, file.path) for file in own_files(user) if not file.is_folder}


@pytest.mark.usefixtures("bubblewrap")
class TestFiles:
    def test_new_and_changed_files_are_saved_and_nothing_is_overwritten(self, ada, use):
        given = {"Data/sales 1.csv": b"2\n1\n", "same.txt": b"=", "gone.txt": b"-", "other.txt": b"mine"}
        for path, data in given.items():
            workspace.save(ada, path, data)
        command = "ls; sort -o Data/* Data/*; touch same.txt; rm gone.txt; printf new >other.txt; echo x >/tmp/scratch"
        result = use("run_shell", command=command, files=["/data/SALES 1.csv", "same.txt", "./same.txt", "gone.txt"])
        assert held(ada) == given | {"Data/sales 1 (2).csv": b"1\n2\n", "other (2).txt": b"new"}
        assert result.text == "Data\ngone.txt\nsame.txt\n[Saved to the workspace: Data/sales 1 (2).csv, other (2).txt]"
        assert result.files[1] == ("other (2).txt", workspace.find(ada, "other (2).txt").download_path)

    def test_only_a_call_with_files_marks_the_chat(self, ada, named):
        workspace.save(ada, "a", b"")
        plain, given = (named("run_shell").plan(ada, {"command": "ls", "files": each}).effects for each in ([], ["a"]))
        assert (plain.always_asks, plain.reads_private, plain.returns_outside) == (True, False, False)
        assert (given.always_asks, given.reads_private, given.returns_outside, given.origin) == (*[True] * 3, "files")

    def test_another_users_file_is_not_found(self, ada, join, named):
        workspace.save(join("bo"), "his.txt", b"")
        with pytest.raises(ToolError, match=r"nothing at his\.txt"):
            named("run_shell").plan(ada, {"command": "ls", "files": ["his.txt"]})

    def test_links_and_pipes_are_never_followed(self, ada, use, tmp_path):
        (tmp_path / "planted").write_text("s3cret")
        command = f"ln -s {tmp_path}/planted file; ln -s {tmp_path} folder; mkfifo pipe; printf 1 >shut; chmod 0 shut ."
        assert "[Not saved: file (not a regular file), folder (not" in use("run_shell", command=command).text
        assert held(ada) == {"shut": b"1"}

    def test_what_is_saved_is_bounded_and_the_rest_is_named(self, ada, use):
        command = "touch f{10..39} $'bad\\nname' $'\\xff'; mkdir -p d/d/d/d/d/d/d/d/d/d; truncate -s 60M a b"
        text = use("run_shell", command=command).text
        assert len(held(ada)) == limits.FILES - 2
        for cause in ("a is larger than 50 MB", "b (too large)", "control character", "folders deep", "and 12 more"):
            assert cause in text

    def test_a_failed_command_gives_its_status_and_keeps_its_files(self, ada, use):
        with pytest.raises(ToolError) as failure:
            use("run_shell", command="printf 1 >log\r\nprintf 'a\\xff' >&2\r\nexit 3")
        assert str(failure.value) == "It ended with status 3.\nOutput:\na\ufffd\n[Saved to the workspace: log]"
        assert held(ada) == {"log": b"1"}

    def test_the_longest_command_runs(self, use):
        assert (
            use("run_shell", command="printf %s " + "語" * (limits.CODE_CHARACTERS - 20) + " | wc -m").text == "49980"
        )


@pytest.mark.parametrize(
    ("script", "obstacle", "advice"),
    [
        (None, "Bubblewrap is not installed", "install the package bubblewrap"),
        ("#!/no/such/shell", "The sandbox does not start", "The error was: "),
    ],
)
def test_with_no_sandbox_the_tools_say_why(
    ada, named, use, probing_again, monkeypatch, tmp_path, script, obstacle, advice
):
    monkeypatch.setenv("PATH", str(tmp_path))
    if script:
        (tmp_path / "bwrap").write_text(script)
        (tmp_path / "bwrap").chmod(0o755)
    assert [named(name).obstacle(ada) for name in ("run_shell", "run_script", "run_python")] == [obstacle, obstacle, ""]
    with pytest.raises(ToolError, match=f"{obstacle}.*{advice}"):
        named("run_shell").plan(ada, {"command": "true"})
    assert advice in ada.client.get("/tools").text
    assert use("run_python", code="1 + 1") == "2"


def test_what_bubblewrap_says_when_it_refuses_is_passed_on(ada, named, bubblewrap, probing_again, monkeypatch):
    monkeypatch.setattr("skillhub.tools.sandbox.jail._ISOLATION", ("--from-a-later-version",))
    with pytest.raises(ToolError, match="Unknown option --from-a-later-version"):
        named("run_shell").plan(ada, {"command": "true"})
