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
from django.templatetags import i18n
from django.templatetags.static import static
from django.urls import NoReverseMatch
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timesince
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from skillhub.core import datafolder, markdown
from skillhub.core.navigation import path_to
from skillhub.core.text import INVISIBLE

# One selector after an emoji, or one joiner between two, is part of the picture.
_IN_EMOJI = r"(?<=\p{ExtPict})\ufe0f|(?<=[\p{ExtPict}\p{EMod}]\ufe0f?)\u200d\p{ExtPict}"
_HIDING = regex.compile(f"(?V1){INVISIBLE.pattern.removeprefix('(?V1)')}(?<=(?!{_IN_EMOJI})(?s:.))")
_QUOTED = regex.compile('"[^"]*"')
_static = cache(static)
register = template.Library()
register.filter("markdown", lambda text: mark_safe(markdown.render(text)))


@lru_cache(maxsize=4096)
def _address(name: str, *arguments: str) -> str:
    return escape(path_to(name, *arguments))


class _Url(defaulttags.URLNode):
    def render(self, context: template.Context) -> str:
        if self.kwargs or not context.autoescape:
            return super().render(context)
        name, arguments = self.view_name.resolve(context), (str(each.resolve(context)) for each in self.args)
        if not self.asvar:
            return _address(name, *arguments)
        try:
            context[self.asvar] = path_to(name, *arguments)
        except NoReverseMatch:
            context[self.asvar] = ""
        return ""


class _Translated(template.Node):
    def __init__(self, node: template.Node) -> None:
        self._node, self._texts = node, dict[str | None, str]()

    def render(self, context: template.Context) -> str:
        if (language := get_language()) not in self._texts:
            self._texts[language] = self._node.render(context)
        return self._texts[language]


@register.tag
def translate(parser: Parser, token: Token) -> template.Node:
    """Django's tag, with a memory for a plain text: a long list has the same few in every row."""
    node, (_tag, text, *options) = i18n.do_translate(parser, token), token.split_contents()
    is_plain = not options and _QUOTED.fullmatch(text)
    return _Translated(node) if is_plain else node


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
