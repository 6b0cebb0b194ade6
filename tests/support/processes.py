"""Real processes: Skillhub itself, PostgreSQL and Redis, all on loopback."""

import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing, suppress
from pathlib import Path

import httpx
import psycopg
import pytest

PASSWORD = "correct horse battery"
MODE = os.environ.get("TEST_MODE", "embedded")


def eventually(look, seconds=30):
    """The first truthy thing that `look` returns."""
    began = time.monotonic()
    while not (found := look()):
        waited = time.monotonic() - began
        assert waited < seconds, "What the test waited for never happened."
        time.sleep(min(0.02 + waited / 20, 0.25))  # Or a long wait would use up a user's rate.
    return found


def _own_ports(block=100):
    """Below those that the system hands out. A process holds a block of them by binding the first for UDP."""
    for first in range(20_000, 32_000, block):
        with socket.socket(type=socket.SOCK_DGRAM) as claim:
            try:
                claim.bind(("127.0.0.1", first))
            except OSError:
                continue
            claim.detach()  # Open until this process ends.
        yield from range(first, first + block)


_ports = _own_ports()


def free_port():
    """No other test is given it, even while its server has yet to start or is restarting."""
    for port in _ports:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("No port is left.")


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def unavailable(reason):
    """CI installs everything, so there a missing part is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return shutil.which(name) or (debian and str(debian[-1])) or unavailable(f"{name} is not installed")


class TeamServices:
    def __init__(self, within=None):
        initdb, postgres, self.redis_server = map(program, ("initdb", "postgres", "redis-server"))
        self.folder = tempfile.mkdtemp(prefix="skillhub-test-", dir=within)
        self.postgres_port, self.redis_port, self.instances = free_port(), free_port(), 0
        options = {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(self.folder, "nobody")
            options["user"] = "nobody"
        subprocess.run([initdb, "-D", "db", "-U", "test", "-A", "trust", "-E", "UTF8", "-N"], check=True, **options)
        where = ["-h", "127.0.0.1", "-p", str(self.postgres_port), "-k", self.folder]
        self._postgres_command, self._postgres_options = [postgres, "-D", "db", "-F", *where], options
        self.start_postgres()
        self.start_redis()
        eventually(self.postgres_answers)

    def start_postgres(self):
        self.postgres = subprocess.Popen(self._postgres_command, **self._postgres_options)

    def postgres_answers(self):
        return bool(self._sql("SELECT 1"))

    def end_log_file(self):
        """As when one has filled up. The next write needs a new file."""
        self._sql("SELECT pg_switch_wal()")

    def stop_postgres(self):
        """As in a crash: no checkpoint, so the next start recovers from the log."""
        self.postgres.send_signal(signal.SIGQUIT)
        self.postgres.wait()

    def start_redis(self):
        command = [self.redis_server, "--bind", "127.0.0.1", "--port", str(self.redis_port), "--save", ""]
        self.redis = subprocess.Popen([*command, "--databases", "999"], cwd=self.folder, stdout=subprocess.DEVNULL)
        eventually(lambda: accepts(self.redis_port))

    def stop_redis(self):
        self.redis.kill()
        self.redis.wait()

    def _url(self, database):
        return f"postgresql://test@127.0.0.1:{self.postgres_port}/{database}"

    def _sql(self, statement):
        with suppress(psycopg.OperationalError), psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            return connection.execute(statement)

    def new_environment(self):
        self.instances += 1
        name = f"hub_{uuid.uuid4().hex}"
        self._sql(f"CREATE DATABASE {name}")
        return {"DATABASE_URL": self._url(name), "REDIS_URL": f"redis://127.0.0.1:{self.redis_port}/{self.instances}"}

    def close(self):
        self.stop_redis()
        self.stop_postgres()
        shutil.rmtree(self.folder)


class Hub:
    """One instance: a web process when embedded; two of them and a worker in team mode."""

    def __init__(self, folder, environment, command=(sys.executable, "-m", "skillhub")):
        ours = ("SKILLHUB_", "DATABASE_URL", "REDIS_URL", "DJANGO_")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        own = {"SKILLHUB_DATA_DIR": str(folder / "data"), "SKILLHUB_MODEL_SEARCH": "", "SKILLHUB_PASSWORD": PASSWORD}
        own["SKILLHUB_EMBEDDING_MODEL"] = "off"
        self.folder, self.command, self.environment = folder, command, inherited | own | environment
        self.team = "REDIS_URL" in environment
        self.ports = [free_port() for _ in range(2 if self.team else 1)]
        self.urls = [f"http://127.0.0.1:{port}" for port in self.ports]
        self.url, self.processes = self.urls[0], []

    def run(self, *arguments, typed="", **environment):
        options = {"env": self.environment | environment, "cwd": self.folder, "input": typed}
        return subprocess.run([*self.command, *arguments], capture_output=True, text=True, timeout=300, **options)

    def start(self):
        commands = [["serve", "--port", str(port)] for port in self.ports] + [["worker"]] * self.team
        with (self.folder / "log").open("a") as log:
            options = {"env": self.environment, "cwd": self.folder, "stdout": log, "stderr": log}
            self.processes = [subprocess.Popen([*self.command, *each], **options) for each in commands]
        for url in self.urls:
            eventually(lambda url=url: self.healthy(url), seconds=300)
        return self

    def healthy(self, url):
        assert all(process.poll() is None for process in self.processes), self.log
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/healthz", verify=False).status_code == 200

    def stop(self, how=signal.SIGKILL):
        for process in self.processes:
            process.send_signal(how)
        return [process.wait(60) for process in self.processes]

    def restart(self):
        self.stop()
        self.start()

    def sql(self, statement):
        url, file = (
            self.environment.get("DATABASE_URL"),
            self.folder / "data/skillhub.sqlite3",
        )
        with closing(psycopg.connect(url) if url else sqlite3.connect(file, 20)) as database:
            cursor = database.execute(statement)
            rows = cursor.fetchall() if cursor.description else None
            database.commit()
            return rows

    def is_at_rest(self):
        """Nothing is under way that could still reach a model or a service."""
        return not self.sql(
            "SELECT 1 FROM chat_turn WHERE state IN ('runnable', 'leased')"
            " UNION SELECT 1 FROM chat_toolcall WHERE state IN ('approved', 'running')"
            " UNION SELECT 1 FROM evals_run WHERE state IN ('queued', 'running')"
        )

    def backdate(self, table, column, state):
        """Ends the lease of the rows in that state. A short lease would also end whenever the machine is busy."""
        self.sql(f"UPDATE {table} SET {column} = '2020-01-01 00:00:00' WHERE state = '{state}'")

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def logged(self, **fields):
        """The whole lines of JSON that have these values."""
        lines = [json.loads(line) for line in self.log.split("\n")[:-1] if line.startswith("{")]
        return [line for line in lines if fields.items() <= line.items()]
