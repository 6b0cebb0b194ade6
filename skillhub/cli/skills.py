"""Checking, importing and exporting skills."""

from collections import Counter
from pathlib import Path

import click

from skillhub.cli.instance import load_tools_alone, open_instance, user_named
from skillhub.cli.upkeep import check_deployment

_CHOICES = {"keep-both": "add", "replace": "replace", "skip": "skip"}
_user = click.option("--user", "email", required=True, metavar="EMAIL", help="Whose skills these are.")


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each skill.")
@click.option(
    "--deploy",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=check_deployment,
    help="Check this instance's settings instead.",
)
def check(paths: tuple[str, ...], as_json: bool) -> None:
    """Lint skill files, folders or archives. Needs no database."""
    load_tools_alone()
    from skillhub.transfer import checking
    from skillhub.transfer.terminal import counted

    skills = warnings = errors = 0
    for checked in checking.check(paths):
        for line in [checked.as_json()] if as_json else checked.as_lines():
            click.echo(line)
        skills += bool(checked.found)
        warnings += len(checked.warnings)
        errors += len(checked.errors)
    summary = f"{counted(skills, 'skill')} read, with {counted(warnings, 'warning')}."
    if errors:
        raise click.ClickException(f"{errors:,} could not be read; {summary}")
    if not as_json:
        click.echo(summary)


@click.command("import")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@_user
@click.option("--enable", is_flag=True, help="Switch the skills on.")
@click.option(
    "--on-clash",
    type=click.Choice(list(_CHOICES)),
    help="When a name is taken. By default, a skill from the same source is replaced and otherwise both are kept.",
)
def import_(sources: tuple[str, ...], email: str, enable: bool, on_clash: str | None) -> None:
    """Import files, folders, archives, URLs or GitHub repositories."""
    open_instance()
    from skillhub.transfer import direct
    from skillhub.transfer.models import Choice, Outcome

    choice = Choice(_CHOICES[on_clash]) if on_clash else None
    outcomes = Counter[str]()
    for item in direct.import_now(sources, actor=user_named(email), enable=enable, on_clash=choice):
        outcomes[item.outcome] += 1
        for line in direct.remarks_on(item):
            click.echo(line, err=True)
    click.echo(", ".join(f"{outcomes[each]:,} {each}" for each in Outcome.values if outcomes[each]) + ".")
    if not enable and outcomes[Outcome.ADDED] + outcomes[Outcome.UPDATED]:
        click.echo("Imported skills are off. Switch them on under Skills, or run this again with --enable.")
    if failed := outcomes[Outcome.FAILED]:
        raise click.ClickException(f"{failed:,} could not be imported.")


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@_user
@click.option("--strict", is_flag=True, help="Rewrite the frontmatter so that it passes the Agent Skills validator.")
@click.option("--overwrite", is_flag=True, help="Replace files that are already there and differ.")
def export(folder: Path, email: str, strict: bool, overwrite: bool) -> None:
    """Write each of a user's own skills to DIR/<slug>/."""
    open_instance()
    from skillhub.library.access import own_skills
    from skillhub.transfer import writing
    from skillhub.transfer.exporting import Export
    from skillhub.transfer.terminal import counted, harmless

    export = Export(own_skills(user_named(email)), strict)
    written = writing.write_all(folder, export, overwrite=overwrite)
    for line in writing.remarks_on(export):
        click.echo(line, err=True)
    click.echo(harmless(f"Exported {counted(written, 'skill')} to {folder}."))
    if export.failures:
        raise click.ClickException(f"{len(export.failures):,} could not be exported.")
