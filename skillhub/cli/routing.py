"""Trying the router on a folder of skills."""

import io
import json
import sys
from pathlib import Path

import click

from skillhub.cli.instance import read_settings


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, path_type=Path))
def route(folder: Path) -> None:
    """Read one message a line, and print what each would activate among the skills in DIR."""
    read_settings()
    from skillhub.transfer.folder_routing import FolderRouter

    router = FolderRouter(str(folder))
    for problem in router.problems:
        click.echo(problem, err=True)
    if not router.cards:
        raise click.ClickException(f"There is no skill in {folder}.")
    wait_for_embedding_model()
    for line in io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig", errors="replace"):
        click.echo(json.dumps(router.answer(line.rstrip("\r\n"))))


def wait_for_embedding_model() -> None:
    from skillhub.library import embedding

    model, shown = embedding.model(), -1
    model.fetch()
    while model.wait(0.5):
        status = model.status()
        if (tenths := status.size and 10 * status.received // status.size) > shown:
            click.echo(f"Downloading {model.name}: {(shown := tenths) * 10}%", err=True)
    if not model.embedder() and model.name:
        click.echo(f"Matching by words alone, without {model.name}. {model.status().error}", err=True)
