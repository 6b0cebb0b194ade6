"""A disk that can be filled, which is never the machine's own."""

import os
import resource
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil


class Disk:
    """A tmpfs where mounting is allowed. Elsewhere a plain folder, whose writers get a file size limit of nothing."""

    def __init__(self, megabytes, *, mount=True):
        self.path = Path(tempfile.mkdtemp(prefix="skillhub-disk-"))
        self.path.chmod(0o755)
        command = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=755", "tmpfs", self.path]
        if mount and shutil.which("mount") and hasattr(os, "posix_fallocate"):
            subprocess.run(command, capture_output=True, check=False)
        self.mounted = self.path.is_mount()

    @contextmanager
    def full(self, writers):
        """`writers` gives the processes that write here."""
        self._fill() if self.mounted else _limit(writers(), 0)
        try:
            yield
        finally:
            (self.path / "ballast").unlink() if self.mounted else _limit(writers(), resource.RLIM_INFINITY)

    def _fill(self):
        assert self.path.is_mount()
        with (self.path / "ballast").open("wb") as ballast:
            while room := shutil.disk_usage(self.path).free:
                with suppress(OSError):  # The database took some of it first.
                    os.posix_fallocate(ballast.fileno(), os.fstat(ballast.fileno()).st_size, room)

    def close(self):
        if self.mounted:
            subprocess.run(["umount", "--lazy", self.path], check=True)
        shutil.rmtree(self.path)


def _limit(processes, size):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
