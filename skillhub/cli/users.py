import os
import sys

import click

from skillhub.cli.instance import open_instance, user_named


@click.command()
@click.argument("email")
@click.option("--admin", is_flag=True, help="Let this user manage people, sign-in and models.")
def adduser(email: str, admin: bool) -> None:
    """Add a user. The password comes from SKILLHUB_PASSWORD or a prompt."""
    open_instance()
    from skillhub.accounts.actions import add_user

    password = os.environ.get("SKILLHUB_PASSWORD")
    if password is None:
        if not sys.stdin.isatty():
            raise click.ClickException("There is no terminal to ask for a password in. Set SKILLHUB_PASSWORD.")
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True)
    click.echo(f"Added {add_user(email, password, is_admin=admin).email}.")


@click.command()
@click.argument("email")
@click.option("--scope", "scopes", multiple=True, default=["*"], help="Such as skills:read. Repeat it for several.")
@click.option("--name", default="", help="What the token is for.")
@click.option("--days", type=click.IntRange(1, 3650), help="Let it expire after this many days.")
def token(email: str, scopes: tuple[str, ...], name: str, days: int | None) -> None:
    """Print a new API token for a user. Without --scope, it can do all that they can."""
    open_instance()
    from skillhub.accounts.actions import create_token

    click.echo(create_token(user_named(email), name, " ".join(scopes).replace(",", " ").split(), days))


@click.command()
@click.argument("email")
def resetlink(email: str) -> None:
    """Print a link with which a user sets a new password. It works once, within a day."""
    open_instance()
    from django.conf import settings

    from skillhub.accounts.resets import link_for

    click.echo((settings.PUBLIC_ORIGIN or "http://127.0.0.1:8000") + link_for(user_named(email), actor=None))
    if not settings.PUBLIC_ORIGIN:
        click.echo("If Skillhub is opened at another address, change the start of this link to match.", err=True)
