"""Tools and hosts that a team forbids to all who have accepted their place in it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.audit import log
from skillhub.core.errors import blamed_on
from skillhub.core.prepared import prepared_values
from skillhub.core.text import storable
from skillhub.skillformat import tool_key
from skillhub.teams import actions, hosts, limits
from skillhub.teams.models import Block, Membership, Team

MAX_TYPED = 50_000
# Spaces, commas and semicolons part the entries, except that a URL's path may hold the last two.
_ENTRY = re.compile(r"[^\s,;/]*/(?:(?![,;](?:\s|$|https?://))\S)*|[^\s,;/]+")


@dataclass(frozen=True)
class Blocks:
    """From each blocked value to the name of a team that blocks it. A method gives the reason to refuse, or ""."""

    tools: Mapping[str, str] = field(default_factory=dict)
    hosts: Mapping[str, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.tools or self.hosts)

    def tool(self, name: str) -> str:
        team = self.tools.get(tool_key(name))
        return f"The team {team} blocks the tool {name}." if team else ""

    def host(self, origin_or_host: str) -> str:
        for host in hosts.with_parents(hosts.canonical(origin_or_host)) if self.hosts else ():
            if team := self.hosts.get(host):
                return f"The team {team} blocks the host {host}."
        return ""


def for_user(user: User | int, *, using: Iterable[int] = ()) -> Blocks:
    """`using` names teams whose skills are in use, which is as good as accepting."""
    found: dict[str, dict[str, str]] = {kind: {} for kind in Block.Kind}
    for kind, value, team in _binding(user, frozenset(using)):
        found[kind].setdefault(value, team)
    return Blocks(found[Block.Kind.TOOL], found[Block.Kind.HOST])


@prepared_values
def _binding(user: User | int, using: frozenset[int]) -> QuerySet[Block, Any]:
    accepted = Membership.objects.filter(user=user, accepted=True).values("team")
    rows = Block.objects.filter(Q(team__in=accepted) | Q(team__in=using))
    return rows.order_by("team").values_list("kind", "value", "team__name")


@transaction.atomic
def block(team: Team, kind: str, typed: str, *, actor: User) -> list[Block]:
    """Blocks every entry of a list, or none of them."""
    actions.require_maintainer(actions.locked_role(team, actor), _("Only an owner or a maintainer can change blocks."))
    if kind not in Block.Kind.values:
        raise ValidationError({"kind": _("The kind must be tool or host.")})
    with blamed_on("value"):
        values = _values(kind, typed)
    new = sorted(values - set(team.blocks.filter(kind=kind).values_list("value", flat=True)))
    if team.blocks.count() + len(new) > limits.MAX_BLOCKS:
        raise ValidationError({"value": _("A team can have %(limit)s blocks at most.") % {"limit": limits.MAX_BLOCKS}})
    for value in new:
        team.blocks.create(kind=kind, value=value)
        log.record(actor, f"team.{kind}_blocked", value, team_id=team.pk)
    return list(team.blocks.filter(kind=kind, value__in=values))


@transaction.atomic
def unblock(team: Team, block_id: int, *, actor: User) -> Block:
    actions.require_maintainer(actions.locked_role(team, actor), _("Only an owner or a maintainer can change blocks."))
    row = get_object_or_404(team.blocks, pk=block_id)
    row.delete()
    log.record(actor, f"team.{row.kind}_unblocked", row.value, team_id=team.pk)
    return row


def _values(kind: str, typed: str) -> set[str]:
    if len(typed) > MAX_TYPED:
        raise ValueError(_("The list is longer than %(limit)s characters.") % {"limit": f"{MAX_TYPED:,}"})
    if not (entries := _ENTRY.findall(storable(typed))):
        raise ValueError(_("Name the host to block.") if kind == Block.Kind.HOST else _("Name the tool to block."))
    return set(map(hosts.checked if kind == Block.Kind.HOST else _checked_tool, entries))


def _checked_tool(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
        raise ValueError(
            _("%(name)s is not a tool's name, which has up to 64 letters, digits, - and _.") % {"name": name[:100]}
        )
    return tool_key(name)
