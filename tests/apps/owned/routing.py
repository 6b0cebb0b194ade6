from skillhub.library.models import Example, Skill


def ids(user):
    skill = Skill.objects.get(slug="web-research", owner=None, team=None)
    return {"example_id": Example.objects.create(user=user, skill=skill, text="Who won?").pk}
