from skillhub.files import workspace
from tests.apps.conftest import _instance, ada, join  # noqa: F401


def test_a_taken_name_gets_a_number_unless_replacing(ada):  # noqa: F811
    first = workspace.save(ada, "/Notes/a.txt", b"one")
    assert workspace.save(ada, "notes\\A.txt", b"two").path == "Notes/A (2).txt"
    assert workspace.save(ada, "notes/a.txt", b"three", replace=True).download_path == first.download_path
    assert workspace.read(ada, "./Notes/a.txt") == b"three"
