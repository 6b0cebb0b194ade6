from skillhub.shortcuts.models import Shortcut


def ids(user):
    shortcut = Shortcut.objects.create(owner=user, name="Brief", prompt="Hi")
    return {"shortcut_id": shortcut.pk, "shortcut_run_id": shortcut.runs.create(cause="api", state="failed").pk}
