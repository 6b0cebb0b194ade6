from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from skillhub.core.undo import UNDO_PERIOD
from skillhub.files import access, arranging, paths, quota, trash, workspace
from skillhub.files.models import Chunk, File
from skillhub.files.workspace import WorkspaceError


def tree(user):
    return sorted(access.own_files(user).values_list("path", flat=True))


def test_a_taken_name_gets_a_number_unless_replacing(ada):
    first = workspace.save(ada, "/Notes/a.txt", b"one")
    assert workspace.save(ada, "notes\\A.txt", b"two").path == "Notes/A (2).txt"
    assert workspace.save(ada, "notes/a.txt", b"three", replace=True).download_path == first.download_path
    assert workspace.read(ada, "~/Notes/a.txt") == b"three"


def test_each_user_has_a_workspace_of_their_own(ada, join):
    workspace.save(ada, "a.txt", b"Ada's")
    with pytest.raises(WorkspaceError, match=r"^There is nothing at a\.txt"):
        workspace.read(join("bo"), "a.txt")


@pytest.mark.parametrize("path", ["../a", "a/.. /b", "a\0", "a\u202egpj.exe", "", "/", "x" * 256, "a/" * 21, "file/a"])
def test_a_bad_path_is_refused_and_leaves_nothing(ada, path):
    workspace.save(ada, "file", b"")
    with pytest.raises(WorkspaceError):
        workspace.save(ada, path, b"data")
    assert tree(ada) == ["file"]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters() | st.sampled_from("./\\~ "), max_size=300))
def test_any_uploaded_name_becomes_one_valid_name(text):
    name = paths.name_from(text)
    assert paths.named(name) == name == paths.name(name)


def test_limits_count_what_can_still_be_restored(ada, monkeypatch):
    for name, limit in {"MAX_FILE_BYTES": 6, "MAX_TOTAL_BYTES": 10, "MAX_COUNT": 3}.items():
        monkeypatch.setattr(quota, name, limit)
    with pytest.raises(WorkspaceError, match="limit for one file"):
        workspace.save(ada, "a", bytes(7))
    trash.delete(ada, workspace.save(ada, "a", bytes(6)).path)
    with pytest.raises(WorkspaceError, match="Recently deleted"):
        workspace.save(ada, "b", bytes(6))
    trash.empty(ada, up_to=timezone.now())
    workspace.save(ada, "b", bytes(6))
    with pytest.raises(WorkspaceError, match="more than 3 files"):
        workspace.save(ada, "c/d/e", b"")
    assert tree(ada) == ["b"]


def test_a_folder_moves_with_all_in_it_and_nothing_else(ada):
    for path in ("Straße_%/sub/a.txt", "Straße_%2/b.txt", "StraßeX%/c.txt"):
        workspace.save(ada, path, path.encode())
    arranging.move(ada, "STRASSE_%", "旅行/Old")
    assert [file.path for file in workspace.children(ada, "旅行/old/sub")] == ["旅行/Old/sub/a.txt"]
    assert [path for path in tree(ada) if path.startswith("S") and "/" in path] == ["StraßeX%/c.txt", "Straße_%2/b.txt"]
    assert arranging.move(ada, "旅行/Old", "旅行/OLD").path == "旅行/OLD"
    assert workspace.find(ada, "旅行/old/sub/a.txt").path == "旅行/OLD/sub/a.txt"


@pytest.mark.parametrize("change", [arranging.move, arranging.copy])
@pytest.mark.parametrize(("to", "cause"), [("a/in", "itself"), ("B", "exists"), ("x/" * 19 + "a", "20 deep")])
def test_a_move_or_copy_that_cannot_be_whole_changes_nothing(ada, change, to, cause):
    workspace.save(ada, "a/one", b"1"), workspace.save(ada, "b", b"2")
    with pytest.raises(WorkspaceError, match=cause):
        change(ada, "a", to)
    assert tree(ada) == ["a", "a/one", "b"]


def test_restoring_brings_back_one_deletion_and_replaces_nothing(ada):
    workspace.save(ada, "top/a/kept", b"old"), workspace.save(ada, "top/a/earlier", b"")
    trash.delete(ada, "top/a/earlier")
    folder = trash.delete(ada, "top/a")
    workspace.save(ada, "top/a/kept", b"new")
    trash.restore(ada, folder.pk)
    assert tree(ada) == ["top", "top/a", "top/a (2)", "top/a (2)/kept", "top/a/kept"]
    assert (workspace.read(ada, "top/a (2)/kept"), workspace.read(ada, "top/a/kept")) == (b"old", b"new")


def test_the_purge_waits_a_day_and_spares_what_a_copy_uses(ada):
    workspace.save(ada, "a", b"shared"), workspace.save(ada, "b", b"alone")
    arranging.copy(ada, "a", "copy")
    trash.delete(ada, "a"), trash.delete(ada, "b")
    trash.purge_deleted_files()
    assert access.deletions(ada).count() == 2
    access.deletions(ada).update(deleted_at=timezone.now() - UNDO_PERIOD - timedelta(seconds=1))
    trash.purge_deleted_files()
    assert (File.objects.count(), Chunk.objects.count(), workspace.read(ada, "copy")) == (1, 1, b"shared")
