import gzip
import io
import random
import stat
import struct
import tarfile
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhub.skillformat import SourceRefused, archive_entries, is_archive
from skillhub.skillformat.discovery import gzipped, limits
from tests.skillformat.sources import items_in, repeatable, skill_text, tar_of, zip_of

SKILL = {"a/SKILL.md": skill_text(), "a/frames.txt": "ten " * 50}
either_kind = pytest.mark.parametrize("pack", [zip_of, tar_of])


def opened(data: bytes) -> list:
    return archive_entries(io.BytesIO(data))


def with_zip_field(data: bytes, offset: int, field: bytes) -> bytes:
    """Changes the index record of the last file."""
    at = data.rindex(b"PK\x01\x02") + offset
    return data[:at] + field + data[at + len(field) :]


@either_kind
def test_archives_are_known_by_content_and_opened_one_level_deep(pack) -> None:
    assert is_archive(pack(SKILL)[:4])
    inner = pack({"SKILL.md": "Count.", "kit.zip": pack(SKILL)})
    outer = pack({"hives.skill": inner, "download": pack({"deep.zip": inner})})
    found, failure = items_in(opened(outer))
    assert (found.path, found.slug, list(found.files)) == ("hives.skill/SKILL.md", "hives", ["kit.zip"])
    assert (failure.path, "not opened" in failure.problem.message) == ("download/deep.zip", True)


@either_kind
def test_paths_from_other_systems_are_tidied(pack) -> None:
    files = {"a\\": "", "a\\SKILL.md": skill_text(), "./a/ref\\cafe\u0301.md": "x"}
    assert [entry.path for entry in opened(pack(files))] == ["a/SKILL.md", "a/ref/café.md"]


def test_names_in_a_zip_that_does_not_declare_its_encoding() -> None:
    data = zip_of({"QQQQQQ/SKILL.md": "Count.", "QQQQQQ/ZZZZ": ""})
    (found,) = items_in(opened(data.replace(b"QQQQQQ", "养蜂".encode()).replace(b"ZZZZ", "café".encode("cp437"))))
    assert (found.slug, list(found.files)) == ("养蜂", ["caf\ufffd"])
    assert "lost letters" in found.warnings[0].message


@either_kind
@pytest.mark.parametrize("path", ["../x", "a/../../x", "/x", "..\\x", "C:\\x", "\\\\host\\x", "__MACOSX/../../x"])
def test_a_path_that_escapes_refuses_the_source(pack, path: str) -> None:
    with pytest.raises(SourceRefused, match=r'"bees.zip": .* leads outside'):
        items_in({"bees.zip": pack(SKILL | {path: "x"})})


@pytest.mark.parametrize("kind", ["zip", tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_links_are_left_out_with_a_warning(kind) -> None:
    in_zip, in_tar = zipfile.ZipInfo("a/shortcut"), tarfile.TarInfo("a/shortcut")
    in_zip.external_attr = stat.S_IFLNK << 16
    in_tar.type, in_tar.linkname = kind, "../elsewhere"
    data = zip_of(SKILL | {in_zip: "../elsewhere"}) if kind == "zip" else tar_of(SKILL | {in_tar: ""})
    (found,) = items_in(opened(data))
    assert list(found.files) == ["frames.txt"]
    assert '"shortcut"' in found.warnings[0].message


def tar_header(size: int, kind: bytes = tarfile.REGTYPE) -> bytes:
    info = tarfile.TarInfo("film")
    info.size, info.type = size, kind
    return info.tobuf(tarfile.GNU_FORMAT)


REFUSED = {
    "no archive": (b"# Bees", "not a zip"),
    "cut zip": (zip_of(SKILL)[:-30], "damaged"),
    "cut tar": (tar_of(SKILL)[:-4], "damaged"),
    "wrong checksum": (tar_of(SKILL)[:-8] + bytes(8), "damaged"),
    "gzip of no tar": (gzip.compress(b"bees" * 500), "damaged"),
    "bad later header": (gzip.compress(tar_header(0) + b"?" * 1024), "damaged"),
    "negative size": (gzip.compress(tar_header(0) + tar_header(-512) + bytes(1024)), "damaged"),
    "swollen header": (gzip.compress(tar_header(2**30, tarfile.GNUTYPE_LONGNAME) + bytes(2**20)), "too large"),
    "encrypted": (with_zip_field(zip_of(SKILL), 8, b"\1"), "encrypted"),
    "bzip2": (zip_of(SKILL, zipfile.ZIP_BZIP2), "compression"),
    "large zip": (with_zip_field(zip_of(SKILL), 24, struct.pack("<I", 2**30)), "1 GiB"),
    "large tar": (gzip.compress(tar_header(2**30 + 1)), "1 GiB"),
}


@pytest.mark.parametrize(("data", "cause"), REFUSED.values(), ids=list(REFUSED))
def test_a_refusal_names_the_cause(data: bytes, cause: str) -> None:
    with pytest.raises(SourceRefused, match=cause):
        opened(data)


@either_kind
def test_entries_are_counted_across_the_archives_of_a_source(pack, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(limits, "MAX_ENTRIES", 5)
    with pytest.raises(SourceRefused, match="more than 5 files"):
        opened(pack({str(number): "" for number in range(6)}))
    with pytest.raises(SourceRefused, match="more than 5 files"):
        items_in({"a.zip": pack(SKILL), "b.zip": pack(SKILL)})


def test_padding_after_a_tar_is_not_unpacked_without_end(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(gzipped, "_LONGEST", 2**21)
    with pytest.raises(SourceRefused, match="unpacked"):
        opened(tar_of(SKILL) + gzip.compress(bytes(2**22)))


def test_a_file_larger_than_its_header_claims_fails_its_skill() -> None:
    data = zip_of({"b/SKILL.md": skill_text()} | SKILL | {"a/film": bytes(2**22)})
    found, failure = items_in(opened(with_zip_field(data, 24, struct.pack("<I", 10))))
    assert (found.slug, '"a/film" is damaged' in failure.problem.message) == ("apiary", True)


def test_a_tar_is_read_backwards_without_starting_over(monkeypatch: pytest.MonkeyPatch) -> None:
    class Metered(io.BytesIO):
        served = 0

        def read(self, size: int = -1) -> bytes:
            self.served += len(data := super().read(size))
            return data

    monkeypatch.setattr(gzipped, "_BLOCK", 2**16)
    files = {str(number): random.Random(number).randbytes(20_000) for number in range(100)}
    tar = gzip.decompress(tar_of(files))
    file = Metered(gzip.compress(tar[:70_001], 1) + gzip.compress(tar[70_001:], 1))
    assert {entry.path: entry.read() for entry in reversed(archive_entries(file))} == files
    assert file.served < 3 * len(tar)


@repeatable
@given(st.booleans(), st.lists(st.tuples(st.integers(0, 1600), st.integers(0, 255)), min_size=1, max_size=4))
def test_damage_anywhere_is_reported_and_never_a_crash(is_zip: bool, changes: list[tuple[int, int]]) -> None:
    data = bytearray(zip_of(SKILL) if is_zip else gzip.decompress(tar_of(SKILL)))
    for position, value in changes:
        data[position % len(data)] = value
    with suppress(SourceRefused):
        items_in({"bees": bytes(data) if is_zip else gzip.compress(data)})
