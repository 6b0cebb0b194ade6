"""Which of a team's tools its reviewers have approved. Only these get a team secret."""

from skillhub.teams.models import Team
from skillhub.tools.shared.models import PREFIX


def approved_refs(team_id: int, containing: str = PREFIX) -> set[str]:
    """Those that a numbered version of a live skill binds.

    This reads the library's rows through the team, instead of keeping a flag that the library would have to set:
    a missed withdrawal would leave a secret in reach.
    """
    versions = Team.objects.filter(
        pk=team_id,
        skill__withdrawn=False,
        skill__deleted_at=None,
        skill__versions__number__gt=0,
        skill__versions__bindings__contains=containing,
    )
    bindings = versions.order_by().values_list("skill__versions__bindings", flat=True)
    return {ref for each in bindings.distinct() for ref in each.values() if ref.startswith(PREFIX)}


def is_approved(team_id: int, ref: str) -> bool:
    return ref in approved_refs(team_id, f'"{ref}"')
