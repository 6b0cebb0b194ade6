from skillhub.mirrors.models import Mirror
from skillhub.teams.access import teams_of


def ids(user):
    mirror = Mirror.objects.create(team=teams_of(user).first(), keeper=user, label="git.example/skills", paused=True)
    return {"mirror_id": mirror.pk}
