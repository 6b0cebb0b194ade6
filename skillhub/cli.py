"""The `skillhub` command. Django is imported only once a subcommand needs it."""

import os
import socket
import sys
from contextlib import suppress

import click


def _open_instance() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "skillhub.settings"
    django.setup()
    from skillhub.server.prepare import prepare_database

    prepare_database()


def _require_queue() -> None:
    from skillhub.server.health import problem

    if cause := problem():
        raise click.ClickException(f"{cause} Check DATABASE_URL and REDIS_URL.")


@click.group()
@click.version_option(package_name="skillhub")
def skillhub() -> None:
    """Write skills in the browser, and use them in a chat that asks before every risky action."""


@skillhub.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 serves other machines too.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
def serve(host: str, port: int) -> None:
    """Serve Skillhub."""
    _open_instance()
    _require_queue()
    from skillhub.server.serve import serve

    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise click.ClickException(f"Cannot listen on {host}:{port}: {cause}. Try another --host or --port.") from None
    with suppress(KeyboardInterrupt):  # Uvicorn raises it again after its clean shutdown.
        serve(listener)


@skillhub.command()
def worker() -> None:
    """Run tool calls, in team mode."""
    if not os.environ.get("REDIS_URL", "").strip():
        raise click.ClickException("A worker needs REDIS_URL. Without it, `skillhub serve` runs its own worker.")
    _open_instance()
    _require_queue()
    from skillhub.server.worker import run_worker

    run_worker()


@skillhub.command()
@click.argument("email")
@click.option("--admin", is_flag=True, help="Let this user manage the models.")
def adduser(email: str, admin: bool) -> None:
    """Add a user. The password comes from SKILLHUB_PASSWORD or a prompt."""
    _open_instance()
    from skillhub.accounts.actions import add_user

    password = os.environ.get("SKILLHUB_PASSWORD")
    if password is None:
        if not sys.stdin.isatty():
            raise click.ClickException("There is no terminal to ask for a password in. Set SKILLHUB_PASSWORD.")
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True)
    click.echo(f"Added {add_user(email, password, is_admin=admin).email}.")


@skillhub.command()
@click.argument("email")
def token(email: str) -> None:
    """Print a new API token for a user."""
    _open_instance()
    from skillhub.accounts.actions import create_token
    from skillhub.accounts.models import User

    try:
        click.echo(create_token(User.objects.get_by_natural_key(email)))
    except User.DoesNotExist:
        raise click.ClickException(f"There is no user {email}. Add one with `skillhub adduser`.") from None


def main() -> None:
    from django.core.exceptions import ImproperlyConfigured, ValidationError
    from django.db import DatabaseError

    try:
        skillhub(standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        sys.exit(error.format_message())
    except click.ClickException as error:
        _fail(error.format_message())
    except click.Abort:
        _fail("Cancelled.")
    except ValidationError as error:
        _fail(" ".join(error.messages))
    except DatabaseError as error:
        _fail(f"The database cannot be used: {error}")
    except (ImproperlyConfigured, OSError) as error:
        _fail(str(error))


def _fail(cause: str) -> None:
    sys.exit("Error: " + " ".join(cause.split()))
