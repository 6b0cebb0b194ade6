import os
import sys

import click

from skillhub.cli.instance import open_instance, user_named


@click.command()
@click.argument("email")
@click.option("--admin", is_flag=True, help="Let this user manage the models.")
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
def token(email: str) -> None:
    """Print a new API token for a user."""
    open_instance()
    from skillhub.accounts.actions import create_token

    click.echo(create_token(user_named(email)))
