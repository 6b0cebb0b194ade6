"""python -m tests.faults --mode team --seed 1 --count 250"""

import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

import click

from tests.faults.guards import REMOVALS
from tests.faults.run import SHARES, enough, run


@click.command()
@click.option("--mode", type=click.Choice(list(SHARES)), default="embedded", show_default=True)
@click.option("--seed", default=1, show_default=True)
@click.option("--count", default=50, show_default=True, help="How many faults.")
@click.option("--users", default=8, show_default=True)
@click.option("--only", multiple=True, type=click.Choice(list(SHARES["team"])), help="Only these kinds of fault.")
@click.option("--remove", "removed", multiple=True, type=click.Choice(list(REMOVALS)), help="A guard to run without.")
@click.option("--mount/--no-mount", default=True, help="Fill a tmpfs, or else limit the size of files.")
@click.option("--patience", default=120, show_default=True, help="Seconds after which a turn counts as stuck.")
def main(mode, seed, count, **options):
    """Break an instance of its own while users work on it, then check that nothing was lost.

    SIGTERM ends the faults early, and goes on to the checks.
    """
    folder, began = Path(tempfile.mkdtemp(prefix="skillhub-faults-")), time.monotonic()
    click.echo(f"The instance's log is {folder / 'log'}, which is kept if the run fails.")
    signal.signal(signal.SIGTERM, lambda *_: enough.set())
    report = run(folder, mode, seed, count, **options)
    click.echo(f"{mode}, seed {seed}: {report.faults.total()} faults in {time.monotonic() - began:.0f} s")
    for counts in (report.faults, report.tally):
        click.echo("".join(f"{number:7} {name}\n" for name, number in sorted(counts.items())))
    for invariant, what in report.findings:
        click.echo(f"{invariant}: {what}")
    if report.findings:
        sys.exit(f"{len(report.findings)} findings.")
    shutil.rmtree(folder)
    click.echo("No findings.")


main()
