"""Times the commands and pages of a large library, on a new instance. Prints one line for each figure.

    python bench/library.py FOLDER [--skills 10000]

FOLDER holds real skills, which are copied under new names until there are enough. With DATABASE_URL and REDIS_URL set,
it uses those, and they should be empty.
"""

import argparse
import itertools
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import httpx

from skillhub import skillformat

EMAIL, PASSWORD, REPEATS = "bench@example.com", "a long bench password", 20
COMMAND = (sys.executable, "-m", "skillhub")
QUERIES = ("the", "con", "python test", "kubernetes", "文档", "nothingmatches")


def write_copies(originals: list[skillformat.SkillFile], numbers: range, folder: Path) -> str:
    for number, file in zip(numbers, itertools.cycle(originals)):
        name = f"{file.slug[:50]}-{number}"
        text = skillformat.edit(
            file.text, name=name, description=file.description, instructions=file.instructions, tools=file.tools
        )
        (folder / name).mkdir(parents=True)
        (folder / name / "SKILL.md").write_bytes(text.encode())
    return str(folder)


def run(*arguments: str, label: str = "") -> str:
    started = time.perf_counter()
    output = subprocess.run([*COMMAND, *arguments], check=True, capture_output=True, text=True).stdout
    if label:
        print(f"{label}: {time.perf_counter() - started:.2f} s", flush=True)
    return output


def measure(label: str, request: Callable[[], httpx.Response]) -> None:
    """The whole round trip on loopback, which is a little more than the server's own time."""
    times = sorted(request().raise_for_status().elapsed.total_seconds() * 1000 for _ in range(REPEATS))
    print(f"{label}: median {statistics.median(times):.0f} ms, slowest {times[-1]:.0f} ms", flush=True)


def time_pages(client: httpx.Client) -> None:
    for _ in range(300):
        with suppress(httpx.TransportError):
            client.get("/sign-in")
            break
        time.sleep(0.1)

    def submit(path: str, **fields: str) -> httpx.Response:
        token = next(value for name, value in client.cookies.items() if "csrf" in name)
        return client.post(path, data=fields, headers={"X-CSRFToken": token})

    submit("/sign-in", username=EMAIL, password=PASSWORD)
    paths = ["/skills", "/skills?page=150", "/api/v1/skills", "/chats/suggestions?q=re", "/"]
    paths += [f"{base}?q={query}" for base in ("/skills", "/api/v1/skills") for query in QUERIES]
    for path in paths:
        measure(f"GET {path}", partial(client.get, path))
    skill = client.get("/api/v1/skills").json()["items"][0]["id"]
    editor = client.get(f"/skills/{skill}").url.path
    measure("open the editor", partial(client.get, editor))
    texts = (f"# Timed\nTake {number}.\n\n## Instructions\n{'Some words. ' * 800}" for number in itertools.count())
    measure("keep and lint a 10 KB draft", lambda: submit(f"{editor}/keep", pane="source", text=next(texts)))
    measure("save it", lambda: submit(f"{editor}/save", pane="source", text=next(texts)))
    measure("its history", partial(client.get, f"/skills/{skill}/versions"))


def main(folder: Path, count: int, work: Path) -> None:
    os.environ.update(SKILLHUB_DATA_DIR=str(work / "data"), SKILLHUB_PASSWORD=PASSWORD, SKILLHUB_MODEL_SEARCH="")
    originals = [skillformat.parse(path.read_bytes(), path.parent.name) for path in sorted(folder.rglob("SKILL.md"))]
    run("adduser", EMAIL)
    run("check", write_copies(originals, range(600), work / "check"), label="check 600")
    run("import", write_copies(originals, range(2000), work / "a"), "--user", EMAIL, label="import 2,000")
    rest = write_copies(originals, range(2000, count), work / "b")
    run("import", rest, "--user", EMAIL, "--enable", label=f"import {count - 2000:,} more")
    run("export", str(work / "plain"), "--user", EMAIL, label=f"export {count:,}")
    run("export", str(work / "strict"), "--user", EMAIL, "--strict", label=f"export {count:,} --strict")

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    headers = {"Authorization": f"Bearer {run('token', EMAIL).strip()}"}
    with subprocess.Popen([*COMMAND, "serve", "--port", str(port)], stdout=subprocess.DEVNULL) as server:
        try:
            time_pages(httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, follow_redirects=True))
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--skills", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main(options.folder, max(options.skills, 2001), Path(temporary))
