from skillhub.personal.health.models import Import


def ids(user):
    return {"health_import_id": Import.objects.create(owner=user, name="export.zip", state="done").pk}
