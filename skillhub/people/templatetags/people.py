from django import template
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.people.retention import kept_days

register = template.Library()
register.simple_tag(kept_days)
TABS = {
    gettext_noop("People"): "/admin/people",
    gettext_noop("Sign-in"): "/admin/sign-in",
    gettext_noop("Models"): "/models",
    gettext_noop("Data"): "/admin/data",
    gettext_noop("Token use"): "/admin/usage",
    gettext_noop("Status"): "/admin/status",
    gettext_noop("Audit log"): "/admin/audit",
}


@register.simple_tag
def admin_tabs(current: str) -> list[tuple[str, str, bool]]:
    return [(_(title), path, current.startswith(path)) for title, path in TABS.items()]
