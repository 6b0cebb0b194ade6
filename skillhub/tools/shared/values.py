"""Setting and removing what fills a slot: a user's own value, or a team secret."""

from collections.abc import Mapping

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.audit import log
from skillhub.connectors import needs
from skillhub.teams.models import MAINTAINING, Membership, Team
from skillhub.tools.shared.models import SlotValue
from skillhub.tools.shared.slots import Slot


@transaction.atomic
def set_own(team: Team, typed: Mapping[Slot, str], *, actor: User) -> None:
    """All or none."""
    _require(team, actor)
    for slot, value in _checked(typed).items():
        SlotValue.objects.filter(team=team, user=actor, slot=slot.id).exclude(only_for="").delete()
        _record(actor, "key_set", _store(team, actor, slot, value, actor))
    carry_on([actor])


@transaction.atomic
def keep_for_author(team: Team, tool_key: str, values: Mapping[Slot, str], *, actor: User) -> None:
    _require(team, actor)
    kept = SlotValue.objects.filter(team=team, user=actor, only_for=tool_key).values_list("slot", "value")
    if news := [(slot, value) for slot, value in values.items() if (slot.id, value) not in kept]:
        for slot, value in news:
            _record(actor, "key_set", _store(team, actor, slot, value, actor, only_for=tool_key))
        carry_on([actor])


@transaction.atomic
def set_for_team(team: Team, slot: Slot, typed: str, *, actor: User) -> None:
    _require(team, actor, maintainer=True)
    _record(actor, "team_secret_set", _store(team, None, slot, _checked({slot: typed})[slot], actor))
    carry_on(list(User.objects.filter(memberships__team=team)))


@transaction.atomic
def clear_own(team: Team, slot_id: str, *, actor: User) -> None:
    _clear(team, actor, slot_id, "key_removed", actor)


@transaction.atomic
def clear_for_team(team: Team, slot_id: str, *, actor: User) -> None:
    _require(team, actor, maintainer=True)
    _clear(team, None, slot_id, "team_secret_removed", actor)


def erase(team: Team, user: User) -> None:
    """For someone who has left. A team secret that they set is the team's, and stays."""
    for slot_id in set(SlotValue.objects.filter(team=team, user=user).values_list("slot", flat=True)):
        _clear(team, user, slot_id, "key_erased", user)


def _require(team: Team, actor: User, *, maintainer: bool = False) -> None:
    # Locked, so that no value is stored just after its owner's leaving has erased the others.
    membership = Membership.objects.select_for_update().filter(team=team, user=actor).first()
    if not membership:
        raise PermissionDenied(_("Only a member can give a value to a team's tool."))
    if maintainer and membership.role not in MAINTAINING:
        raise PermissionDenied(_("Only an owner or a maintainer can change a team secret."))


def _checked(typed: Mapping[Slot, str]) -> dict[Slot, str]:
    checked, problems = {}, {}
    for slot, text in typed.items():
        try:
            checked[slot] = slot.checked(text)
        except ValueError as error:
            problems[slot.id] = str(error)
    if problems:
        raise ValidationError(problems)
    return checked


def _store(team: Team, user: User | None, slot: Slot, value: str, actor: User, only_for: str = "") -> SlotValue:
    columns = {"origin": slot.origin, "label": slot.label, "value": value, "set_by": actor}
    return SlotValue.objects.update_or_create(columns, team=team, user=user, slot=slot.id, only_for=only_for)[0]


def _clear(team: Team, user: User | None, slot_id: str, verb: str, actor: User) -> None:
    rows = SlotValue.objects.filter(team=team, user=user, slot=slot_id)
    if (row := rows.defer("value").first()) and rows.delete()[0]:
        _record(actor, verb, row)


def _record(actor: User, verb: str, row: SlotValue) -> None:
    log.record(actor, f"connection.{verb}", f"{row.label} for {row.origin}", team_id=row.team_id)


def carry_on(users: list[User]) -> None:
    """Lets their waiting calls go on, after the commit."""

    def tell() -> None:
        for user in users:
            needs.connected.send_robust(SlotValue, user=user)

    transaction.on_commit(tell, robust=True)
