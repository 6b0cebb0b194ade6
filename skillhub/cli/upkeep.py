"""Commands for the instance as a whole."""

import sys
from pathlib import Path
from typing import IO

import click

from skillhub.cli.instance import open_instance, read_settings

_COUNTED = {"accounts_user": "user", "library_skill": "skill", "chat_chat": "chat"}


def _summary(counts: dict[str, int]) -> str:
    from skillhub.transfer.terminal import counted

    named = ", ".join(counted(counts.get(table, 0), noun) for table, noun in _COUNTED.items())
    return f"{named} ({counted(sum(counts.values()), 'row')})"


def _refuse_an_unused_instance() -> None:
    """Cron and sudo drop the server's variables. An empty backup would then replace the last good one."""
    from django.conf import settings

    from skillhub.accounts.models import User
    from skillhub.backups import tables, upgrading

    if not (upgrading.checked_schema().applied and User.objects.exists()):
        place = "the database that DATABASE_URL names" if tables.is_postgresql() else settings.DATA_DIR
        raise click.ClickException(
            f"There are no users in {place}, so nothing was done. "
            "Set SKILLHUB_DATA_DIR and DATABASE_URL as they are for `skillhub serve`."
        )


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True))
@click.option("--without-key", is_flag=True, help="Leave out the key to the stored secrets. A restore then needs it.")
def backup(file: str, without_key: bool) -> None:
    """Write everything to FILE, or with - to standard output. Skillhub may go on serving."""
    if file == "-" and sys.stdout.isatty():
        raise click.ClickException("A backup is not text. Name a file, or send the output to one.")
    read_settings()
    from skillhub.backups import saving

    _refuse_an_unused_instance()  # It migrates nothing: an older database is backed up as it is.
    if file == "-":
        click.echo(f"Backed up {_summary(saving.save(sys.stdout.buffer, with_keys=not without_key))}.", err=True)
    else:
        click.echo(f"Backed up {_summary(saving.save_as(Path(file), with_keys=not without_key))} to {file}.")


@click.command()
@click.argument("file", type=click.File("rb"))
def restore(file: IO[bytes]) -> None:
    """Fill an instance that has no users from a backup, or with - from standard input."""
    read_settings()
    from skillhub.backups import restoring, upgrading
    from skillhub.backups.schema import Schema
    from skillhub.server import prepare

    with prepare.exclusively():
        prepare.refuse_while_serving()
        upgrading.refuse_newer(Schema())
        restored = restoring.restore(file)
    for table, count in restored.shortened.items():
        click.echo(f"Warning: {count:,} of the texts in {table} lost a NUL or their end, to fit PostgreSQL.", err=True)
    click.echo(f"Restored {_summary(restored.counts)}, as they were on {restored.heading.made_at:%Y-%m-%d %H:%M %Z}.")


@click.command()
def rotatekey() -> None:
    """Encrypt every stored secret under a new key. Skillhub may go on serving, and everyone signs in again."""
    read_settings()
    _refuse_an_unused_instance()
    open_instance()
    from django.conf import settings

    from skillhub.backups.rotating import rotate
    from skillhub.transfer.terminal import counted

    renewed, path = counted(rotate(), "secret"), settings.KEYRING.path
    next_step = f"It is the first line of {path}." if path else "SKILLHUB_SECRET_KEY now needs only its first key."
    click.echo(f"Encrypted {renewed} under the new key. {next_step}")


def check_deployment(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if not wanted:
        return
    read_settings()
    from django.conf import settings
    from django.core import checks

    problems = [each for each in checks.run_checks(include_deployment_checks=True) if not each.is_silenced()]
    for problem in problems:
        click.echo(f"{problem.id}: {problem.msg}")
    if not settings.PUBLIC_ORIGIN.startswith("https:"):
        raise click.ClickException("Put Skillhub behind a TLS proxy, and set SKILLHUB_URL to its https:// address.")
    if problems:
        raise click.ClickException("The settings are not fit for deployment.")
    click.echo(f"The settings are fit for {settings.PUBLIC_ORIGIN}.")
    context.exit()
