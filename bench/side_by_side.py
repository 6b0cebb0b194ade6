"""Measures Skillhub and Open WebUI, one after the other, with the same model, load generator and browser.

    python -m bench.side_by_side KIT FOLDER

KIT holds the tools that both are measured with: fake_model.py, load.py, page.py and Open WebUI's driver. Both products
are installed in FOLDER, which takes 4 GiB, and each runs on its defaults with an empty data folder.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import psutil

from bench.instance import free_port

CHECKOUT = Path(__file__).resolve().parent.parent
STARTS, IDLE_SECONDS = 3, 8
# Each figure with the goal for Skillhub's, as a multiple of the peer's.
GOALS = {
    "Chats held": 10,
    "CPU a turn at the most chats held, ms": 1 / 10,
    "CPU a turn alone, ms": 1 / 10,
    "First token alone, median, ms": 1 / 5,
    "Idle memory, MiB": 1 / 4,
    "Start on an empty folder, s": 1 / 5,
    "Cold chat page, KB": 1 / 20,
    "Cold chat page, until usable, ms": 1 / 5,
    "Installed, MiB": 1 / 5,
}


@dataclass
class Server:
    url: str
    pid: int
    start_seconds: float
    environment: Mapping[str, str]


@dataclass
class Product:
    name: str
    venv: Path
    driver: Path
    start: Callable[[], AbstractContextManager[Server]]
    first_count: int


@contextmanager
def serving(command: Sequence[object], port: int, ready: str, environment: Mapping[str, str]) -> Iterator[Server]:
    url, began = f"http://127.0.0.1:{port}", time.monotonic()
    with (
        httpx.Client() as client,
        tempfile.TemporaryFile() as log,
        subprocess.Popen(list(map(str, command)), env=environment, stdout=log, stderr=log) as process,
    ):
        try:
            while process.poll() is None:
                with suppress(httpx.HTTPError):
                    client.get(url + ready).raise_for_status()
                    break
                time.sleep(0.05)
            else:
                log.seek(0)
                sys.exit(log.read().decode(errors="replace"))
            yield Server(url, process.pid, time.monotonic() - began, environment)
        finally:
            process.kill()


def install(venv: Path, *arguments: str | Path) -> Path:
    if not venv.exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([venv / "bin/pip", "install", "--quiet", "--disable-pip-version-check", *arguments], check=True)
    return venv


@contextmanager
def skillhub(venv: Path, model_url: str) -> Iterator[Server]:
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("SKILLHUB_", "DATABASE_URL", "REDIS_URL", "PYTHON"))
    }
    with tempfile.TemporaryDirectory(dir=venv.parent) as data:
        environment = inherited | {
            "SKILLHUB_DATA_DIR": data,
            "SKILLHUB_MODELS_DIR": str(venv.parent / "models"),  # So that the embedding model is fetched once.
            "SKILLHUB_MODEL_URL": model_url,
            "SKILLHUB_MODEL_SEARCH": "",
            "SKILLHUB_PYTHON": str(venv / "bin/python"),
        }
        port = free_port()
        with serving([venv / "bin/skillhub", "serve", "--port", port], port, "/healthz", environment) as server:
            yield server


def open_webui(kit: Path, folder: Path, model_url: str) -> AbstractContextManager[Server]:
    port = free_port()
    return serving([kit / "open_webui.sh", folder, port, model_url], port, "/ready", os.environ)


def measure(product: Product, kit: Path, python: Path) -> dict[str, float]:
    starts = []
    for _ in range(STARTS):  # The median leaves out a first start that installs.
        with product.start() as server:
            starts.append(server.start_seconds)

    def run(tool: str, *arguments: object) -> Any:
        command = [python, kit / tool, "--driver", product.driver, "--url", server.url, *arguments]
        report = json.loads(subprocess.check_output(list(map(str, command)), env=server.environment))
        print(product.name, tool, json.dumps(report), file=sys.stderr)
        return report

    with product.start() as server:
        time.sleep(IDLE_SECONDS)
        process = psutil.Process(server.pid)
        idle = sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])
        alone = run("load.py", "--pid", server.pid, "--chats", 1, "--turns", 10)
        page = run("page.py")
        most = run("load.py", "--pid", server.pid, "--chats", product.first_count, "--find-max")
    figures = (
        *(most["max_chats"], most["cpu_ms_per_turn"], alone["cpu_ms_per_turn"], alone["first_token_p50_ms"]),
        *(idle / 2**20, statistics.median(starts), page["bytes"] / 1000, page["usable_ms"]),
        int(subprocess.check_output(["du", "-sm", product.venv]).split()[0]),
    )
    return dict(zip(GOALS, figures, strict=True))


def report(ours: Mapping[str, float], theirs: Mapping[str, float]) -> None:
    print("| | Skillhub | Open WebUI | Ratio | Goal | |\n|---|---|---|---|---|---|")
    for name, goal in GOALS.items():
        ratio = ours[name] / theirs[name]
        is_met = ratio >= goal if goal > 1 else ratio <= goal
        shown = (f"{each:.3g}x" if goal > 1 else f"1/{1 / each:.3g}" for each in (ratio, goal))
        cells = name, f"{ours[name]:,.1f}", f"{theirs[name]:,.1f}", *shown, "met" if is_met else "missed"
        print("|", " | ".join(cells), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("kit", "folder"):
        parser.add_argument(name, type=lambda text: Path(text).resolve())
    arguments = parser.parse_args()
    kit, folder, port = arguments.kit, arguments.folder, free_port()
    python = install(folder / "kit", "-r", kit / "requirements.txt") / "bin/python"
    as_make_does = "--no-deps", "--no-compile"  # The size is taken last, with the bytecode that running has added.
    venv = install(folder / "skillhub", *as_make_does, "-r", CHECKOUT / "requirements.txt", CHECKOUT)
    with serving([python, kit / "fake_model.py", "--port", port], port, "/v1/models", os.environ) as model:
        url, peer = f"{model.url}/v1", folder / "open-webui"
        ours = Product("Skillhub", venv, CHECKOUT / "bench/driver.py", partial(skillhub, venv, url), 200)
        theirs = Product("Open WebUI", peer / "venv", kit / "open_webui.py", partial(open_webui, kit, peer, url), 20)
        report(measure(ours, kit, python), measure(theirs, kit, python))


if __name__ == "__main__":
    main()
