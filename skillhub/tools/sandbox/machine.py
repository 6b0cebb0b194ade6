"""Whether commands can run on this machine, and with which programs. Found out once, by running one."""

import platform
import shutil
import sys
from dataclasses import dataclass
from functools import cache

from django.utils.functional import Promise
from django.utils.text import format_lazy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from skillhub.tools.base import ToolError
from skillhub.tools.sandbox import jail, syscalls

PROGRAMS = ("bash", "dash", "python3", "node")
_PROBE_SECONDS = 10


@dataclass(frozen=True)
class Machine:
    programs: tuple[str, ...] = ()
    obstacle: str | Promise = ""  # Lazy, because every user is shown the same Machine.
    advice: str | Promise = ""

    @property
    def missing(self) -> list[str]:
        return [program for program in PROGRAMS if program not in self.programs]

    def obstacle_to(self, program: str) -> str:
        return str(self.obstacle) or (
            "" if program in self.programs else _("%(program)s is not installed") % {"program": program}
        )

    def require(self, program: str) -> None:
        if obstacle := self.obstacle_to(program):
            advice = self.advice or "An administrator can install it from the system's packages and restart Skillhub."
            raise ToolError(f"This cannot run on this server: {obstacle}. {advice}")


@cache
def probe() -> Machine:
    if sys.platform != "linux" or platform.machine() not in syscalls.MACHINES:
        return Machine(
            obstacle=gettext_lazy("The sandbox needs Linux"), advice=gettext_lazy("It works on x86-64 and ARM64.")
        )
    if not shutil.which("bwrap"):
        advice: str | Promise = gettext_lazy(
            "An administrator can install the package bubblewrap and restart Skillhub."
        )
        return Machine(obstacle=gettext_lazy("Bubblewrap is not installed"), advice=advice)
    # Asked inside: a program on the server's own PATH may lie in a folder that the sandbox does not show.
    job = jail.Job(f"for each in {' '.join(PROGRAMS)}; do type -P $each >/dev/null && echo $each; done")
    try:
        found = jail.run(job, _PROBE_SECONDS).output.text.split()
    except jail.NoSandbox as error:
        advice = format_lazy(
            gettext_lazy(
                "It needs bubblewrap 0.8 or later, bash, and leave to make user namespaces. The error was: {error}"
            ),
            error=str(error),
        )
        return Machine(obstacle=gettext_lazy("The sandbox does not start"), advice=advice)
    return Machine(tuple(program for program in PROGRAMS if program in found))
