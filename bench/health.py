"""Imports a generated Apple Health export into a running Skillhub, then times a year's summary.

Run: python -m bench.health [MEGABYTES] [--zip]
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import django
import httpx
import psutil
from django.core.management import call_command

from bench.instance import free_port

MIB = 2**20
BYTES_A_DAY = 280_000  # As `day_of` writes it, so a gigabyte covers nearly ten years.
DEVICE = "&lt;&lt;HKDevice: 0x283a&gt;, name:Apple Watch, manufacturer:Apple Inc., model:Watch, hardware:Watch6,1&gt;"


def day_of(midnight: datetime, rng: random.Random) -> Iterator[str]:
    def times(minute: float, length: float) -> str:
        start, end = (f"{midnight + timedelta(minutes=at):%Y-%m-%d %H:%M:%S} +0000" for at in (minute, minute + length))
        return f'creationDate="{end}" startDate="{start}" endDate="{end}"'

    def record(kind: str, unit: str, value: float, minute: float, length: float = 0, source: str = "Watch") -> str:
        about = f'type="HKQuantityTypeIdentifier{kind}" sourceName="{source}" sourceVersion="9.1" device="{DEVICE}"'
        return f' <Record {about} unit="{unit}" {times(minute, length)} value="{value:.5g}"/>\n'

    vigour = rng.uniform(0.4, 1.6)
    for minute in range(420, 1320, 12):
        for source in ("Phone", "Watch"):
            steps = round(rng.randrange(200) * vigour)
            yield record("StepCount", "count", steps, minute, 9, source)
            yield record("DistanceWalkingRunning", "km", steps * 0.00074, minute, 9, source)
    for minute in range(0, 1440, 6):
        yield record("HeartRate", "count/min", rng.randrange(52, 125), minute)
        yield record("ActiveEnergyBurned", "kcal", rng.uniform(0, 4) * vigour, minute, 5)
    yield record("RestingHeartRate", "count/min", rng.randrange(54, 62), 600)
    yield record("HeartRateVariabilitySDNN", "ms", rng.uniform(30, 70), 200)
    yield record("BodyMass", "kg", rng.uniform(71, 73), 430, source="Scale")
    for at, stage in enumerate(["Core", "Deep", "Core", "REM"] * 3):
        about = f'type="HKCategoryTypeIdentifierSleepAnalysis" value="HKCategoryValueSleepAnalysisAsleep{stage}"'
        yield f' <Record {about} sourceName="Watch" {times(at * 40 - 70, rng.randrange(30, 41))}/>\n'
    if vigour > 1.2:
        about = f'workoutActivityType="HKWorkoutActivityTypeRunning" duration="{30 * vigour:.1f}" durationUnit="min"'
        yield f' <Workout {about} sourceName="Watch" {times(1080, 30 * vigour)}/>\n'


def generate(path: Path, size: int) -> None:
    rng, today = random.Random(1), datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    with path.open("w") as file:
        file.write(f'<?xml version="1.0"?>\n<HealthData>\n <ExportDate value="{today:%Y-%m-%d %H:%M:%S} +0000"/>\n')
        for back in range(size // BYTES_A_DAY + 1, 0, -1):
            file.writelines(day_of(today - timedelta(back), rng))
        file.write("</HealthData>\n")


def peak_of(process: Any) -> float:
    """In MiB, as the kernel counts it."""
    return int(Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def measure_import(api: httpx.Client, server: Any, path: Path) -> None:
    peaks: dict[str, float] = {}
    cpu: dict[int, float] = {}
    waits, together, done = list[float](), list[float](), threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            with suppress(psutil.Error, OSError, IndexError):  # A child has just ended.
                children = [each for each in server.children() if "personal.health" in each.cmdline()[-1]]
                together.append(sum(each.memory_info().rss for each in [server, *children]) / MIB)
                for child in children:
                    name = child.cmdline()[-1].rpartition(".")[2]
                    peaks[name], cpu[child.pid] = max(peaks.get(name, 0), peak_of(child)), sum(child.cpu_times()[:2])

    (watcher := threading.Thread(target=watch)).start()
    before, cpu_before, began = peak_of(server), sum(server.cpu_times()[:2]), time.monotonic()
    with path.open("rb") as file:
        job = api.post("health/upload", content=file).json()
    uploaded = time.monotonic()
    while (job := api.get(f"health/imports/{job['id']}").json())["state"] == "working":
        asked = time.perf_counter()
        api.post("chats", json={}).raise_for_status()
        waits.append((time.perf_counter() - asked) * 1000)
        time.sleep(0.25)
    done.set()
    watcher.join()
    assert job["state"] == "done", job
    print(f"{job['samples']:,} samples, {job['new_days']:,} new days")
    print(f"Upload {uploaded - began:.1f} s, import {time.monotonic() - uploaded:.1f} s")
    print(f"CPU: children {sum(cpu.values()):.1f} s, server {sum(server.cpu_times()[:2]) - cpu_before:.1f} s")
    print("Peak MiB:", *(f"{name} {peak:.0f}," for name, peak in peaks.items()), end=" ")
    print(f"server {peak_of(server):.0f} (before: {before:.0f}), all at once {max(together):.0f}")
    print(f"Making a chat meanwhile: median {statistics.median(waits):.0f} ms, slowest {max(waits):.0f} ms")


def serve_and_import(path: Path) -> None:
    from skillhub.accounts.actions import create_token
    from skillhub.accounts.models import User

    headers = {"Authorization": f"Bearer {create_token(User.objects.create(email='bench@example.com'))}"}
    port = free_port()
    with (
        subprocess.Popen(
            [sys.executable, "-m", "skillhub", "serve", "--port", str(port)], stdout=subprocess.DEVNULL
        ) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}/api/v1/", headers=headers, timeout=600, trust_env=False) as api,
    ):
        try:
            while server.poll() is None:
                with suppress(httpx.TransportError):
                    api.post("chats", json={})
                    break
                time.sleep(0.2)
            measure_import(api, psutil.Process(server.pid), path)
        finally:
            server.kill()


def measure_summaries() -> None:
    from django.template.loader import render_to_string

    from skillhub.accounts.models import User
    from skillhub.personal.health import summaries
    from skillhub.tools.base import Result, ToolContext
    from skillhub.tools.health.questions import health_query, health_report

    context = ToolContext(uuid.uuid4(), 30, user := User.objects.get())
    cases: list[tuple[Any, dict[str, Any]]] = [(health_report, {}), (health_query, {"metric": "steps"})]
    for tool, arguments in cases:
        times, cpu = [], time.process_time()
        for _ in range(30):
            began = time.perf_counter()
            result = tool.run(context, {"days": 365, **arguments})
            assert isinstance(result, Result)
            assert result.look
            render_to_string("cards/health.html", {"facts": result.look.facts})
            times.append((time.perf_counter() - began) * 1000)
        cpu = (time.process_time() - cpu) * 1000 / len(times)
        print(f"A year's {tool.name}, with its charts: median {statistics.median(times):.1f} ms, CPU {cpu:.1f} ms")
    user.time_zone, began = "Asia/Kolkata", time.perf_counter()
    summaries.of(user)
    print(f"Cutting all days again for another zone: {time.perf_counter() - began:.1f} s")


def main() -> None:
    megabytes = int(next((each for each in sys.argv[1:] if each.isdecimal()), 1000))
    with tempfile.TemporaryDirectory() as folder:
        generate(path := Path(folder, "export.xml"), megabytes * 10**6)
        print(f"export.xml: {path.stat().st_size / 10**6:,.0f} MB")
        if "--zip" in sys.argv:
            with zipfile.ZipFile(path.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
                archive.write(path, "apple_health_export/export.xml")
            path = path.with_suffix(".zip")
        os.environ.update(SKILLHUB_DATA_DIR=f"{folder}/data", SKILLHUB_MODEL_SEARCH="", DATABASE_URL="", REDIS_URL="")
        os.environ["DJANGO_SETTINGS_MODULE"] = "skillhub.settings"
        django.setup()
        call_command("migrate", verbosity=0)
        serve_and_import(path)
        measure_summaries()


if __name__ == "__main__":
    main()
