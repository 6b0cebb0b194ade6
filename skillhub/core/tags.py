"""Template tags that every page can use."""

from datetime import datetime, timedelta
from functools import cache

import regex
from django import template
from django.conf import settings
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from skillhub.core import datafolder, markdown
from skillhub.core.text import INVISIBLE

# One selector after an emoji, or one joiner between two, is part of the picture.
_IN_EMOJI = r"(?<=\p{ExtPict})\ufe0f|(?<=[\p{ExtPict}\p{EMod}]\ufe0f?)\u200d\p{ExtPict}"
_HIDING = regex.compile(f"(?V1){INVISIBLE.pattern.removeprefix('(?V1)')}(?<=(?!{_IN_EMOJI})(?s:.))")
_static = cache(static)
register = template.Library()
register.filter("markdown", lambda text: mark_safe(markdown.render(text)))


@register.simple_tag
def asset(path: str) -> str:
    return _static(path)


@register.simple_tag
@cache
def words_version() -> str:
    return datafolder.fingerprint(settings.LOCALE_PATHS[0])


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"></use></svg>', _static("icons.svg"), name
    )


@register.filter
def ago(moment: datetime) -> str:
    if timezone.now() - moment < timedelta(minutes=1):
        return _("just now")
    return _("%(time)s ago") % {"time": timesince(moment, depth=1)}


@register.filter
def revealed(text: str) -> SafeString:
    """The text, with each invisible or direction-changing character shown as its code."""
    html = escape(str(text))
    return mark_safe(_HIDING.sub(lambda found: f'<mark class="invisible">U+{ord(found[0]):04X}</mark>', html))
