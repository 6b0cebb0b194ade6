"""What Skillhub's MCP client adds to a call, against one bare tools/call request. Run: python -m bench.mcp_calls"""

import multiprocessing
import os
import socket
import statistics
import tempfile
import time
import uuid
from collections.abc import Callable
from functools import partial

import django
import httpx
import uvicorn
from django.core.management import call_command

CALLS, TOOLS = 200, 30


def serve(listener: socket.socket) -> None:
    from mcp.server import MCPServer

    def echo(text: str) -> str:
        """Gives the text back."""
        return text

    server = MCPServer("Bench", log_level="ERROR")
    for number in range(TOOLS):
        server.add_tool(echo, f"echo{number}")
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="critical")).run([listener])


def report(title: str, call: Callable[[], object]) -> None:
    call()
    times, cpu = [], time.process_time()
    for _ in range(CALLS):
        began = time.perf_counter()
        call()
        times.append((time.perf_counter() - began) * 1000)
    cpu = (time.process_time() - cpu) * 1000 / CALLS
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"{title}: median {median:.1f} ms, 95th percentile {slow:.1f} ms, our CPU {cpu:.1f} ms")


def measure(url: str) -> None:
    from skillhub.accounts.models import User
    from skillhub.tools.base import ToolContext
    from skillhub.tools.mcp import access, actions, catalogue

    user = User.objects.create(email="bench@example.com")
    server = actions.add_server(actions.Details("Bench", url), actor=user)
    catalogue.accept(server, dict(server.tools.values_list("pk", "seen_digest")))
    server.refresh_from_db()

    about = {"protocolVersion": server.protocol, "clientCapabilities": {}}
    meta = {f"io.modelcontextprotocol/{name}": value for name, value in about.items()}
    params = {"name": "echo0", "arguments": {"text": "hi"}, "_meta": meta}
    headers = {"Mcp-Protocol-Version": server.protocol, "Mcp-Method": "tools/call", "Mcp-Name": "echo0"}
    with httpx.Client(headers=headers | {"Accept": "application/json, text/event-stream"}, trust_env=False) as client:
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        report("One bare request", lambda: client.post(url, json=message).raise_for_status())

    for protocol in (server.protocol, "legacy"):
        server.unless_changed().update(protocol=protocol)
        run = access.all_tools(user)[0].run
        report(f"Skillhub, protocol {protocol}", partial(run, ToolContext(uuid.uuid4(), 30, user), {"text": "hi"}))


def main() -> None:
    with socket.create_server(("127.0.0.1", 0)) as listener, tempfile.TemporaryDirectory() as folder:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        multiprocessing.Process(target=serve, args=[listener], daemon=True).start()
        host = f"127.0.0.1:{listener.getsockname()[1]}"
        os.environ.update(SKILLHUB_DATA_DIR=folder, SKILLHUB_INTERNAL_HOSTS=host, DATABASE_URL="", REDIS_URL="")
        os.environ["DJANGO_SETTINGS_MODULE"] = "skillhub.settings"
        django.setup()
        call_command("migrate", verbosity=0)
        measure(f"http://{host}/mcp")


if __name__ == "__main__":
    main()
