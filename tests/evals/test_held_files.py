from skillhub.library.files import HeldFiles


def test_files_in_memory_are_all_read_without_the_database():
    files = {"notes.md": b"Hello", "scripts/sum.py": b"print(1)"}
    assert HeldFiles(files).all() == files
