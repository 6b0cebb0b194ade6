"""Small sources to import, built in memory."""

import io
import json
import tarfile
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import skills_ref
from hypothesis import HealthCheck, settings

from skillhub.skillformat import Entry, Exported, Found, SkillFile, discover

repeatable = settings(
    derandomize=True, database=None, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck)
)


def skill_text(name: str = "apiary", fields: str = "", body: str = "Count the frames.") -> str:
    return f"---\nname: {name}\ndescription: Keeps bees.\n{fields}{fields and chr(10)}---\n{body}\n"


def as_bytes(content: object) -> bytes:
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def as_windows_saves(data: bytes) -> bytes:
    return b"\xef\xbb\xbf" + data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")


def entries_of(files: dict) -> list[Entry]:
    return [Entry(path, len(data), data.__bytes__) for path, content in files.items() for data in [as_bytes(content)]]


def unreadable(path: str, size: int = 1) -> Entry:
    def read() -> bytes:
        raise AssertionError(f"{path} was read")

    return Entry(path, size, read)


def items_in(files: dict | list[Entry], source_name: str = "") -> list:
    discovery = discover(entries_of(files) if isinstance(files, dict) else files, source_name)
    items = list(discovery)
    assert len(items) == discovery.total
    return items


def zip_of(files: dict, compression: int = zipfile.ZIP_DEFLATED) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for path, content in files.items():
            archive.writestr(path, as_bytes(content))
    return buffer.getvalue()


def tar_of(files: dict) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as archive:
        for path, content in files.items():
            info = path if isinstance(path, tarfile.TarInfo) else tarfile.TarInfo(path)
            info.size = len(data := as_bytes(content))
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def validator_errors(exported: Exported) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, exported.folder)
        folder.mkdir()
        (folder / "SKILL.md").write_bytes(exported.files["SKILL.md"])
        return skills_ref.validate(folder)


def imported_again(exported: Exported) -> Found:
    (found,) = items_in({f"{exported.folder}/{path}": data for path, data in exported.files.items()})
    assert isinstance(found, Found), found
    return found


def meaning(skill: SkillFile) -> SkillFile:
    return replace(skill, text="", warnings=())
