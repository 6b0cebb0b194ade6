from django.db.models import Q, QuerySet

from skillhub.accounts.models import User
from skillhub.evals.models import Run
from skillhub.library import access as library
from skillhub.library.models import IS_AGENT, Skill


def testable_skills(user: User) -> QuerySet[Skill]:
    return library.within_reach(user).exclude(IS_AGENT)


def own_runs(user: User) -> QuerySet[Run]:
    """A transcript repeats its skill, so it goes out of sight when the user leaves that skill's team."""
    return Run.objects.filter(Q(skill__team=None) | Q(skill__team__in=library.team_ids(user)), owner=user)


def visible_runs(user: User) -> QuerySet[Run]:
    return own_runs(user) | Run.objects.filter(owner=None, skill__team__in=library.team_ids(user))
