import os
import socket
from contextlib import suppress

import click

from skillhub.cli.instance import open_instance


def _get_ready() -> None:
    open_instance()
    from skillhub.core.logs import catch_strays
    from skillhub.server.health import problem
    from skillhub.server.prepare import allow_many_sockets, note_serving

    catch_strays()
    note_serving()
    allow_many_sockets()
    if cause := problem():
        raise click.ClickException(f"{cause} Check DATABASE_URL and REDIS_URL.")


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 serves other machines too.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
def serve(host: str, port: int) -> None:
    """Serve Skillhub."""
    _get_ready()
    from skillhub.server.serve import serve

    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise click.ClickException(f"Cannot listen on {host}:{port}: {cause}. Try another --host or --port.") from None
    with suppress(KeyboardInterrupt):  # Uvicorn raises it again after its clean shutdown.
        serve(listener)


@click.command()
def worker() -> None:
    """Run tool calls, in team mode."""
    if not os.environ.get("REDIS_URL", "").strip():
        raise click.ClickException("A worker needs REDIS_URL. Without it, `skillhub serve` runs its own worker.")
    _get_ready()
    from skillhub.server.worker import run_worker

    run_worker()
