from django import template

from skillhub.accounts.models import Instance

register = template.Library()
TABS = {
    "People": "/admin/people",
    "Sign-in": "/admin/sign-in",
    "Models": "/models",
    "Data": "/admin/data",
    "Audit log": "/admin/audit",
}


@register.simple_tag
def admin_tabs(current: str) -> list[tuple[str, str, bool]]:
    return [(title, path, current.startswith(path)) for title, path in TABS.items()]


@register.simple_tag
def keep_chats_days() -> int | None:
    return Instance.objects.get().keep_chats_days
