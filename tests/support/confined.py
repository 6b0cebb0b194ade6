"""The `skillhub` command under a memory cap, and able to reach nothing but the test's own servers."""

import os
import resource
import socket
import sys
from pathlib import Path
from urllib.parse import urlsplit

MEMORY_CAP = 768 * 2**20  # Counts each thread's whole stack, and what the allocator has only reserved.
COMMAND = (sys.executable, "-P", str(Path(__file__).resolve()))


def _seal():
    urls = [os.environ.get(name, "") for name in ("SKILLHUB_MODEL_URL", "REDIS_URL", "DATABASE_URL")]
    allowed, look_up = {("127.0.0.1", urlsplit(url).port) for url in urls if url}, socket.getaddrinfo

    def getaddrinfo(host, port, *more, **named):
        if (host, int(port or 0)) not in allowed:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return look_up(host, port, *more, **named)

    def audit(event, arguments):
        if event in ("socket.connect", "socket.sendto") and arguments[1] not in allowed:
            raise ConnectionRefusedError

    socket.getaddrinfo = getaddrinfo
    sys.addaudithook(audit)
    sys.modules["uvloop"] = None  # It resolves and connects in C, past both of these.


if __name__ == "__main__":
    if sys.platform == "linux":  # Elsewhere this limit leaves out mapped memory.
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    if os.environ.get("SEALED"):
        _seal()
    from skillhub.cli import main

    main()
