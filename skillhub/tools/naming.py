"""Names and descriptions of the tools that a user makes. HTTP and shell tools share one set of names."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils.translation import gettext as _

from skillhub.core.errors import unique_or
from skillhub.core.text import storable
from skillhub.skillformat import tool_key
from skillhub.tools.base import RESERVED_NAMES
from skillhub.tools.models import CustomTool
from skillhub.tools.sandbox.models import ShellTool

MAX_DESCRIPTION = 4000


def checked_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
        raise ValueError(_("Models accept only letters, digits, - and _ in a tool's name, and at most 64 of them."))
    if tool_key(name) in RESERVED_NAMES:
        raise ValueError(_("The chat itself uses the name %(name)s. Choose another.") % {"name": name})
    return name


def checked_description(description: str) -> str:
    if len(description) > MAX_DESCRIPTION:
        raise ValueError(_("The description is longer than %(limit)s characters.") % {"limit": f"{MAX_DESCRIPTION:,}"})
    return storable(description.strip())


@contextmanager
def kept_unique(owner_id: int, name: str) -> Iterator[None]:
    taken, alive = _("You already have a tool named %(name)s.") % {"name": name}, Q(owner=owner_id, deleted_at=None)
    with unique_or("name", taken):
        yield
        if CustomTool.objects.filter(alive, key__in=ShellTool.objects.filter(alive).values("key")).exists():
            raise ValidationError({"name": taken})
