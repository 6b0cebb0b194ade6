"""What a command can see and use. Tried on planted files and a local server, with programs that end by themselves."""

import gc
import os
import re
import shutil
import tempfile
import uuid
from pathlib import Path

import psutil
import pytest

from skillhub.tools.base import ToolError
from skillhub.tools.sandbox import layout, limits

pytestmark = pytest.mark.usefixtures("bubblewrap")


@pytest.fixture
def sh(use):
    return lambda command, seconds=20: use("run_shell", seconds, command=command).text


def python(code):
    return f"python3 - <<'EOF'\n{code}\nEOF"


def running(mark):
    return [each for each in psutil.process_iter(["cmdline"]) if mark in (each.info["cmdline"] or [])]


def test_a_server_on_loopback_is_out_of_reach(sh, service):
    with pytest.raises(ToolError, match="Connection refused"):
        sh(f"echo 'GET / HTTP/1.0' >/dev/tcp/{service.host.replace(':', '/')}")
    assert sh("tail -n +3 /proc/net/dev | cut -d: -f1").split() == ["lo"]


def test_the_servers_files_environment_and_processes_are_not_there(sh, settings, tmp_path, monkeypatch):
    monkeypatch.setenv("PLANTED", "s3cret")
    planted = [tmp_path / "planted", settings.DATA_DIR / "planted"]
    for path in planted:
        path.write_text("s3cret")
    absent = " ".join(map(str, [*planted, __file__, Path.home(), "/etc/passwd", "/usr/local/etc", "/var", "/sys"]))
    assert sh(f"for path in {absent}; do test -e $path && echo $path; done; echo end") == "end"
    assert "s3cret" not in sh("env; cat /proc/*/environ; true")
    assert sh("echo /proc/[0-9]* /proc/1/*") == "/proc/1 /proc/2 /proc/1/*"
    assert sh("cd /proc/self/fd; for n in *; do test -e $n && echo $n; done; true").split() == ["0", "1", "2", "255"]


@pytest.mark.parametrize("mode", [0o755, 0o700])
def test_skillhubs_folders_are_hidden_even_among_the_systems_programs(sh, settings, monkeypatch, request, mode):
    shown = Path(tempfile.mkdtemp(dir="/var/tmp"))  # Stands for /usr/local/share, which a test may not write.
    request.addfinalizer(lambda: shutil.rmtree(shown))
    monkeypatch.setattr(layout, "_SHOWN", [*layout._SHOWN, shown])
    for name in ("public", "in/data/key", "in/data/models/key", "app/.env"):
        (shown / name).parent.mkdir(parents=True, exist_ok=True)
        (shown / name).write_text(f"{name}\n")
    shown.chmod(0o755)
    (shown / "in").chmod(mode)
    settings.DATA_DIR, settings.MODELS_DIR = shown / "in/data", shown / "in/data/models"
    settings.BUILT_IN_SKILLS_DIR = shown / "app/skills"
    assert sh(f"find {shown} -type f -exec cat {{}} +") == "public"


def test_it_has_no_privilege_and_writes_only_its_own_folders(sh):
    assert set(re.findall(r"Cap\w+:\t(\w+)", sh("cat /proc/self/status"))) == {"0" * 16}
    assert sh("id -u") == str(os.geteuid() or 65534)
    assert sh("for d in / /usr/bin /etc /dev /dev/shm /tmp /work; do test -w $d && echo $d; done").split() == list(
        reversed(layout.WRITABLE)
    )
    with pytest.raises(ToolError, match="unshare failed"):
        sh("unshare --user true")


@pytest.mark.parametrize("call", ["os.memfd_create('m')", "socket.socket(socket.AF_NETLINK, socket.SOCK_RAW)"])
def test_the_filter_on_system_calls_is_in_force(sh, call):
    with pytest.raises(ToolError, match="Operation not permitted"):
        sh(python(f"import os, socket\nsocket.socket()\n{call}"))


def test_ordinary_programs_work(ada, sh):
    ada.time_zone = "Asia/Tokyo"
    assert sh("echo 'b é' | awk '{print $2}' | wc -m; cat; date +%z") == "2\n+0900"
    assert (
        sh(python("import multiprocessing as m\nprint(m.get_context('fork').Pool(2).map(abs, [-1, -2]))")) == "[1, 2]"
    )


def test_whatever_it_started_ends_with_it(sh):
    mark = f"3600.{uuid.uuid4().int % 10**9}"  # Seconds: none of them ends by itself.
    assert sh(f"setsid sleep {mark} & (nohup sleep {mark} >/dev/null 2>&1 &); sleep 0.1; echo done") == "done"
    with pytest.raises(ToolError, match=r"time limit of 4 s\. No file was saved\.\nOutput:\nbegun"):
        sh(f"echo begun; exec >&- 2>&-; trap '' TERM; setsid sleep {mark} & sleep {mark}", 4)
    assert running(mark) == []


HOLD = "python3 -c 'import time; x = b\"x\" * {} * 2**20; time.sleep(5)'"
TOO_MUCH = {
    "one process's memory": (HOLD.format(100), "memory limit of 64 MiB"),
    "the memory of several": (f"for n in 1 2 3 4; do {HOLD.format(25)} & done; wait", "memory limit of 64 MiB"),
    "processes": (python("import subprocess\nfor n in range(30): subprocess.Popen(['sleep', '5'])"), "unavailable"),
    "one file": ("head -c 3M /dev/zero >big", "File size limit exceeded|No space left"),
    "the working folder": ("for n in 1 2 3; do head -c 1M /dev/zero >$n; done", "No space left"),
    "scratch space": ("for n in 1 2 3; do head -c 1M /dev/zero >/tmp/$n; done", "No space left"),
    "empty files": ("touch /tmp/{1..200}", "more than 100 files"),
    "output": ("yes | head -c 5M", "printing more than 1 MiB"),
}


@pytest.mark.parametrize(("command", "cause"), TOO_MUCH.values(), ids=list(TOO_MUCH))
def test_limits(sh, monkeypatch, command, cause):
    smaller = {"MEMORY_BYTES": 64 * limits.MIB, "PROCESSES": 16, "DISK_BYTES": 2 * limits.MIB, "DISK_ENTRIES": 100}
    for name, value in smaller.items():
        monkeypatch.setattr(limits, name, value)
    with pytest.raises(ToolError, match=cause):
        sh(command)


def test_runs_leave_nothing_open(sh):
    sh("true")
    gc.collect()  # Or closing what earlier tests left could hide a leak.
    before = psutil.Process().num_fds()
    sh("mkdir -p a/b; echo 1 >a/b/c")
    with pytest.raises(ToolError):
        sh("sleep 5", 0.1)
    assert psutil.Process().num_fds() <= before
