"""What may be done with an item, and what each choice is called."""

from django.db.models import Q
from django.utils.translation import gettext as _

from skillhub.transfer.models import NAME_CLASHES, Choice, Clash, Item, Kind


def offered(choice: Choice) -> Q:
    """The items for which `options` has this choice."""
    if choice == Choice.REPLACE:
        return Q(kind=Kind.SKILL, clash__in=NAME_CLASHES)
    return Q(kind=Kind.SKILL) | Q(kind=Kind.TOOL, clash=Clash.NONE)


def options(item: Item) -> dict[Choice, str]:
    if item.kind == Kind.FAILURE or (item.kind == Kind.TOOL and item.clash):
        return {}
    if not item.clash:
        return {Choice.ADD: _("Import"), Choice.SKIP: _("Skip")}
    if item.clash not in NAME_CLASHES:
        return {Choice.ADD: _("Keep both"), Choice.SKIP: _("Skip")}
    replace = _("Use in its place") if item.clash == Clash.BUILT_IN else _("Replace, as a new version")
    return {Choice.ADD: _("Keep both"), Choice.REPLACE: replace, Choice.SKIP: _("Skip")}
