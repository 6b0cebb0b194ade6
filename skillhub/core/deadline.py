"""The time limit of one guarded request, with all its redirects."""

import socket
import threading
import time
from contextlib import suppress


class Deadline:
    """httpx times each read by itself, so a server that drips never times out. This cuts the socket instead."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._end = time.monotonic() + seconds
        self._watched: tuple[threading.Timer, socket.socket] | None = None

    def has_passed(self) -> bool:
        return time.monotonic() >= self._end

    def remaining(self) -> float:
        left = self._end - time.monotonic()
        if left <= 0:
            raise TimeoutError
        return left

    def watch(self, connection: socket.socket) -> None:
        self.close()
        copy = connection.dup()  # TLS takes over the original.
        timer = threading.Timer(self._end - time.monotonic(), self._cut, [copy])
        timer.daemon = True
        timer.start()
        self._watched = timer, copy

    def close(self) -> None:
        if self._watched:
            timer, copy = self._watched
            timer.cancel()
            timer.join()  # Or it might cut another socket that was given the same descriptor.
            copy.close()
            self._watched = None

    @staticmethod
    def _cut(connection: socket.socket) -> None:
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)
