"""Which of a team's tools are approved: those that a numbered version of a live skill binds.

This reads the library's rows through the team, instead of keeping a flag that the library would have to set:
a missed withdrawal would leave a team secret in reach.
"""

from typing import Any

from django.db.models import QuerySet

from skillhub.teams.models import Team
from skillhub.tools.shared.models import PREFIX

# The version that last vouched for each tool. Checking it again is quick; a search of 10,000 skills takes 20 ms.
_vouched_by: dict[str, int] = {}


def _of_versions(team_id: int, column: str, **conditions: object) -> QuerySet[Team, Any]:
    wanted = {f"skill__versions__{name}": value for name, value in (conditions | {"number__gt": 0}).items()}
    versions = Team.objects.filter(pk=team_id, skill__withdrawn=False, skill__deleted_at=None, **wanted)
    return versions.order_by().values_list(f"skill__versions__{column}", flat=True)


def approved_refs(team_id: int) -> set[str]:
    bindings = _of_versions(team_id, "bindings", bindings__contains=PREFIX).distinct()
    return {ref for each in bindings for ref in each.values() if ref.startswith(PREFIX)}


def is_approved(team_id: int, ref: str) -> bool:
    binding = f': "{ref}"'  # As JSON spells a value. A name cannot pass for one: its quotation marks are escaped.
    if ref in _vouched_by and _of_versions(team_id, "pk", bindings__contains=binding, pk=_vouched_by[ref]).exists():
        return True
    found = list(_of_versions(team_id, "pk", bindings__contains=binding)[:1])
    if found:
        _vouched_by[ref] = found[0]
    return bool(found)
