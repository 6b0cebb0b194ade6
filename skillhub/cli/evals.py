"""Running skills' tests."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from skillhub.cli.instance import open_instance
from skillhub.cli.routing import wait_for_embedding_model

if TYPE_CHECKING:
    from skillhub.evals.terminal import Tried
    from skillhub.library.binding import LoadedSkill

_MARKS = {"passed": "pass ", "failed": "FAIL ", "error": "ERROR", "skipped": "skip "}


@click.command("eval")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--triggers-only", is_flag=True, help="Test only which messages trigger each skill. Needs no model.")
@click.option("--repeats", type=click.IntRange(1, 10), default=1, help="How often to run each case that uses a model.")
@click.option("--model", "model_name", metavar="NAME", help="Of the environment's server, or else of this instance.")
@click.option("--junit", metavar="FILE", type=click.Path(dir_okay=False, path_type=Path), help="Write JUnit XML here.")
def eval_(
    paths: tuple[str, ...], triggers_only: bool, repeats: int, model_name: str | None, junit: Path | None
) -> None:
    """Run the tests of skill files, folders or archives. No tool is ever run."""
    open_instance()
    from skillhub.evals import terminal
    from skillhub.providers import ProviderError
    from skillhub.skillformat.cases.reading import read_suite
    from skillhub.transfer.terminal import counted, located

    skills, unreadable = _skills_at(paths)
    suites = [read_suite(skill.file, skill.files) for skill in skills]
    for skill, suite in zip(skills, suites, strict=True):
        for warning in suite.warnings:  # Such as a misspelt tool that is forbidden, with which a case always passes.
            click.echo(located(skill.slug, "warning", warning))
    model = None
    if not triggers_only and any(entry.case.needs_model for suite in suites for entry in suite.entries):
        model = terminal.model_named(model_name)
        if not model:
            lack = f"This instance has no model named {model_name}" if model_name else "Some cases need a model"
            raise click.ClickException(f"{lack}. Set SKILLHUB_MODEL_URL, or pass --triggers-only.")
    if junit:  # Now, so that a path that cannot be written does not cost a whole run.
        junit.parent.mkdir(parents=True, exist_ok=True)
        junit.write_bytes(b"")
    wait_for_embedding_model()
    tried = []
    try:
        for each in chain(unreadable, terminal.try_all(skills, model, repeats)):
            tried.append(each)
            click.echo("\n".join(_lines(each)))
    except ProviderError as error:
        tried.append(terminal.stopped(str(error)))
        raise click.ClickException(str(error)) from None
    finally:
        if junit:
            junit.write_bytes(terminal.junit(tried))
    counts = Counter(each.verdict for each in tried)
    if counts.total() == counts["skipped"]:
        raise click.ClickException(
            f"There was nothing to run in {counted(len(skills), 'skill')}. Add examples or cases."
        )
    words = {"passed": "passed", "failed": "failed", "error": "could not be checked", "skipped": "skipped"}
    summary = ", ".join(f"{counts[verdict]:,} {word}" for verdict, word in words.items() if counts[verdict])
    summary += f" in {counted(len(skills), 'skill')}."
    if counts["failed"] or counts["error"]:
        raise click.ClickException(summary)
    click.echo(summary)


def _lines(tried: "Tried") -> Iterator[str]:
    from skillhub.transfer.terminal import harmless

    rate = f" ({tried.rate})" if len(tried.outcomes) > 1 else ""
    judged = " [judged by a model]" * any(each.judge for outcome in tried.outcomes for each in outcome.findings)
    yield harmless(f"{_MARKS[tried.verdict]} {tried.skill}: {tried.title}{rate}{judged}")
    yield from (harmless(f"      {cause}") for cause in tried.causes)


def _skills_at(paths: tuple[str, ...]) -> tuple[list["LoadedSkill"], list["Tried"]]:
    from skillhub.evals.terminal import broken
    from skillhub.evals.unsaved import loaded
    from skillhub.skillformat import Failure, Found, FoundTool
    from skillhub.transfer import disk

    findings = {
        each.source or (each.path, id(each)): each for given in paths for each in disk.findings_at(given)
    }.values()
    tools = [each.what for each in findings if isinstance(each.what, FoundTool)]
    return (
        [loaded(each.what, tools) for each in findings if isinstance(each.what, Found)],
        [broken(each.path, each.path, str(each.what.problem)) for each in findings if isinstance(each.what, Failure)],
    )
