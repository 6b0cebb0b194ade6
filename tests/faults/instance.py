"""An instance whose parts can be broken one at a time. Each is started again, as a supervisor would."""

import itertools
import os
import resource
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import httpx
import psutil

from tests.faults.disk import Disk
from tests.support.processes import Hub, TeamServices, eventually

ROOT = Path(__file__).parents[2]
WORKER_READY = "worker is ready"
PATIENCE = 180  # Seconds for a start, on a busy machine.


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


class Instance(Hub):
    """In team mode, two web processes and a worker."""

    def __init__(self, folder, environment, disk, services=None, removed=()):
        if services:
            super().__init__(folder, environment | services.new_environment())
        else:
            super().__init__(folder, environment | {"SKILLHUB_DATA_DIR": str(disk.path / "data")})
        self.disk, self.services, self.running, self._asking = disk, services, {}, threading.Lock()
        # Root runs PostgreSQL as another user, and in a container may not set that user's limits.
        self.can_fill = disk.mounted or (hasattr(resource, "prlimit") and not (self.team and os.geteuid() == 0))
        self.webs = [f"serve --port {port}" for port in self.ports]
        self.workers, self._ready_workers = ["worker"] * self.team, 0
        # PostgreSQL goes on while its tables cannot grow, and stops when its log cannot. Both are tried in turn.
        self._log_is_full = itertools.cycle([True, False])
        with (folder / "log").open("a") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log, "text": True}
            command = [sys.executable, "-m", "tests.faults.launcher", *removed]
            self._launcher = subprocess.Popen(command, env=self.environment, cwd=ROOT, **pipes)

    def start(self):
        for command in (*self.webs, *self.workers):
            self._launch(command)
        self.wait_until_healthy()
        return self

    def _launch(self, command):
        with self._asking:
            print(command, file=self._launcher.stdin, flush=True)
            pid = self._launcher.stdout.readline()
        assert pid, self.log
        # Unlike a bare pid, this never signals a stranger that has got the same number since.
        self.running[command] = psutil.Process(int(pid))

    def wait_until_healthy(self):
        for url in self.urls:
            eventually(lambda url=url: self.healthy(url) or time.sleep(0.2), PATIENCE)

    def dead(self):
        return [command for command, process in self.running.items() if not alive(process)]

    def restart_one(self, command, how):
        """Returns whether it was still running, as it should be."""
        if was_running := alive(process := self.running[command]):
            process.send_signal(how)
        eventually(lambda: not alive(process), PATIENCE)
        eventually(lambda: self._comes_up(command), PATIENCE)
        return was_running

    def _comes_up(self, command):
        """It refuses to start while the database or Redis is down."""
        if not alive(self.running[command]):
            self._ready_workers = self.log.count(WORKER_READY) if command in self.workers else self._ready_workers
            self._launch(command)
        time.sleep(0.2)
        if command in self.workers:
            return self.log.count(WORKER_READY) > self._ready_workers
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.urls[self.webs.index(command)]}/healthz", verify=False, timeout=30)

    @contextmanager
    def without_redis(self):
        self.services.stop_redis()
        yield
        self.services.start_redis()

    @contextmanager
    def without_postgres(self):
        self.services.stop_postgres()
        yield
        self._revive_postgres()

    def _revive_postgres(self):
        def answers():
            if self.services.postgres.poll() is not None:
                self.services.start_postgres()
            time.sleep(0.1)
            return self.services.postgres_answers()

        eventually(answers, PATIENCE)

    @contextmanager
    def without_room(self):
        if not self.services:
            # Or SQLite would go on for megabytes in the room that its log already has.
            file = self.disk.path / "data/skillhub.sqlite3"
            with closing(sqlite3.connect(file)) as database, suppress(sqlite3.OperationalError):
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with self.disk.full(self._writers):
            if self.services and next(self._log_is_full):
                self.services.end_log_file()
            yield
        if self.services:
            self._revive_postgres()  # It stops when it cannot write its log.

    def _writers(self):
        if not self.services:
            return self.running.values()
        if self.services.postgres.poll() is not None:
            return []
        server = psutil.Process(self.services.postgres.pid)
        return [server, *server.children()]

    def stop(self, how=signal.SIGKILL):
        for process in self.running.values():
            with suppress(psutil.NoSuchProcess):
                process.send_signal(how)
        eventually(lambda: len(self.dead()) == len(self.running), PATIENCE)
        self._launcher.kill()
        self._launcher.communicate()


@contextmanager
def breakable(folder, mode, environment, *, removed=(), mount=True):
    """An instance, not yet started, with its database on a disk of its own."""
    with ExitStack() as stack:
        disk = stack.enter_context(closing(Disk(256 if mode == "team" else 64, mount=mount)))
        services = stack.enter_context(closing(TeamServices(disk.path))) if mode == "team" else None
        hub = Instance(folder, environment, disk, services, removed)
        stack.callback(hub.stop)
        yield hub
