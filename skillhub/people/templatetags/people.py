from django import template

from skillhub.people.retention import kept_days

register = template.Library()
register.simple_tag(kept_days)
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
