"""How often an event or a reminder comes, in the reader's language."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext


def every(frequency: str, count: int) -> str:
    if count == 1:
        texts = {
            "daily": _("Every day"),
            "weekly": _("Every week"),
            "monthly": _("Every month"),
            "yearly": _("Every year"),
        }
        return texts[frequency]
    texts = {
        "daily": ngettext("Every %(count)d day", "Every %(count)d days", count),
        "weekly": ngettext("Every %(count)d week", "Every %(count)d weeks", count),
        "monthly": ngettext("Every %(count)d month", "Every %(count)d months", count),
        "yearly": ngettext("Every %(count)d year", "Every %(count)d years", count),
    }
    return texts[frequency] % {"count": count}
