"""What the library does when people join or leave a team, or the team goes."""

from django.db.models.signals import pre_delete
from django.dispatch import receiver

from skillhub.accounts.models import User
from skillhub.library import search
from skillhub.library.models import Enabled, Skill, Subscription
from skillhub.library.routing import restamp
from skillhub.sharing import access, curation
from skillhub.teams.models import Team
from skillhub.teams.signals import joined, left


@receiver(joined)
def switch_on_what_is_recommended(team: Team, user: User, accepted: bool, **_: object) -> None:
    if accepted:
        curation.switch_on([user.pk], Skill.objects.filter(team=team, recommended=True, withdrawn=False))


@receiver(left)
def take_back_its_skills(team: Team, user: User, **_: object) -> None:
    """Nothing is kept, or the team could bring it back to life by adding them again."""
    Enabled.objects.filter(user=user, skill__team=team).delete()
    Subscription.objects.filter(user=user, skill__team=team).delete()
    access.Editor.objects.filter(user=user, listing__skill__team=team).delete()
    restamp([user.pk])


@receiver(pre_delete, sender=Team)
def forget_its_skills(instance: Team, **_: object) -> None:
    restamp(Enabled.objects.filter(skill__team=instance).values_list("user", flat=True).distinct())
    for skill_id in Skill.objects.filter(team=instance).values_list("pk", flat=True):
        search.forget(skill_id)
