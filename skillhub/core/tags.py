"""Template tags that every page can use."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cache, lru_cache
from html import escape as as_text
from typing import Any

import regex
from django import template
from django.conf import settings
from django.template import defaulttags
from django.template.base import Parser, Token
from django.templatetags.static import static
from django.urls import reverse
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


@lru_cache(maxsize=4096)
def _address(name: str, *arguments: str) -> str:
    return escape(reverse(name, args=arguments))


class _Url(defaulttags.URLNode):
    def render(self, context: template.Context) -> str:
        if self.asvar or self.kwargs or not context.autoescape:
            return super().render(context)
        return _address(self.view_name.resolve(context), *(str(each.resolve(context)) for each in self.args))


@register.tag
def url(parser: Parser, token: Token) -> template.Node:
    """Django's tag, with a memory: working out the same addresses again took a tenth of each page's time."""
    node = defaulttags.url(parser, token)
    return _Url(node.view_name, node.args, node.kwargs, node.asvar)


@register.simple_tag
def asset(path: str) -> str:
    return _static(path)


@register.simple_tag
@cache
def words_version() -> str:
    return datafolder.fingerprint(settings.LOCALE_PATHS[0])


@register.simple_tag
@cache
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


@register.filter
def as_options(groups: Iterable[tuple[str | None, list[dict[str, Any]], int]]) -> SafeString:
    """A select's content. Django's own templates take 80 ms over the time zones."""
    parts = []
    for heading, options, _number in groups:
        rows = "".join(
            f'<option value="{as_text(str(each["value"]))}"{" selected" * each["selected"]}>'
            f"{as_text(str(each['label']))}</option>\n"
            for each in options
        )
        parts.append(f'<optgroup label="{escape(heading)}">{rows}</optgroup>' if heading else rows)
    return mark_safe("".join(parts))
