"""The server's view into one sandbox. Its folders are in memory, and last for as long as they are held open here."""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from skillhub.tools.sandbox import layout, limits

_MAX_DEPTH = 8


class Inside:
    def __init__(self, first_process: int, stack: ExitStack) -> None:
        """Before the command starts, so that nothing it does can change what is opened."""
        self._folders: dict[str, int] = {}
        for name in (*layout.WRITABLE, "/proc"):
            self._folders[name] = os.open(f"/proc/{first_process}/root{name}", os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, self._folders[name])

    def excess(self) -> str:
        """The limits that the kernel cannot keep without control groups, which few installs may make."""
        if sum(map(self._memory_of, filter(str.isdecimal, os.listdir(self._folders["/proc"])))) > limits.MEMORY_BYTES:  # noqa: PTH208
            return f"It was stopped at the memory limit of {limits.MEMORY_BYTES // limits.MIB} MiB."
        disks = (os.statvfs(self._folders[name]) for name in layout.WRITABLE)
        if sum(disk.f_files - disk.f_ffree for disk in disks) > limits.DISK_ENTRIES:
            return f"It was stopped for making more than {limits.DISK_ENTRIES:,} files."
        return ""

    def _memory_of(self, pid: str) -> int:
        with suppress(OSError):  # It has ended.
            # A process whose first thread has ended reports its memory only under the others.
            for thread in Path(f"/proc/self/fd/{self._folders['/proc']}/{pid}/task").iterdir():
                lines = (thread / "status").read_bytes().split(b"\n")
                used = (b"RssAnon:", b"RssShmem:", b"VmSwap:", b"VmPTE:")
                if kibibytes := sum(int(line.split()[1]) for line in lines if line.startswith(used)):
                    return kibibytes * 1024
        return 0

    def left_files(self, left_out: list[str]) -> Iterator[tuple[str, bytes]]:
        """The regular files in the working folder. Only once every process has ended."""
        room = limits.DISK_BYTES  # Links and holes make files seem to hold more than the folder can.
        for path, name, folder, size in _regular_files(self._folders[layout.WORK], "", left_out):
            if size > room:
                left_out.append(f"{path} (too large)")
                continue
            room -= size
            with open(name, "rb", opener=partial(_open_in, folder)) as file:
                yield path, file.read()


def _regular_files(folder: int, prefix: str, left_out: list[str]) -> Iterator[tuple[str, str, int, int]]:
    os.chmod(folder, 0o700)
    for name in sorted(os.listdir(folder)):
        path, found = prefix + os.fsencode(name).decode(errors="replace"), os.lstat(name, dir_fd=folder)
        if stat.S_ISREG(found.st_mode):
            yield path, name, folder, found.st_size
        elif not stat.S_ISDIR(found.st_mode):
            left_out.append(f"{path} (not a regular file)")
        elif prefix.count("/") == _MAX_DEPTH:
            left_out.append(f"{path} (too many folders deep)")
        else:
            below = _open_in(folder, name, os.O_RDONLY | os.O_DIRECTORY)
            try:
                yield from _regular_files(below, f"{path}/", left_out)
            finally:
                os.close(below)


def _open_in(folder: int, name: str, flags: int) -> int:
    os.chmod(name, 0o700, dir_fd=folder)  # The command may have made it unreadable.
    return os.open(name, flags | os.O_NOFOLLOW, dir_fd=folder)
