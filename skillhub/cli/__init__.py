"""The `skillhub` command. Django is imported only once a subcommand needs it."""

import sys

import click

from skillhub.cli import evals, routing, serving, skills, upkeep, users

COMMANDS = [
    *(serving.serve, serving.worker),
    *(users.adduser, users.token, users.resetlink),
    *(skills.check, skills.import_, skills.export, routing.route, evals.eval_),
    *(upkeep.backup, upkeep.restore, upkeep.rotatekey),
]


@click.group(commands=COMMANDS)
@click.version_option(package_name="skillhub")
def skillhub() -> None:
    """Write skills in the browser, and use them in a chat that asks before every risky action."""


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
