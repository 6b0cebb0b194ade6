import html
import re

from django import template
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.core import markdown
from skillhub.core.tags import revealed
from skillhub.core.text import INVISIBLE, with_unix_lines
from skillhub.sharing import powers

register = template.Library()
_TAG = re.compile(r'(<(?:[^>"]|"[^"]*")*>)')


@register.filter
def revealed_markdown(text: str) -> SafeString:
    """Safe Markdown in which each invisible character shows as its code. One in a link's title stands before it."""
    pieces = _TAG.split(markdown.render(text, formulas=False))  # A formula can hide words from a reviewer.
    pieces[::2] = (revealed(html.unescape(words)) for words in pieces[::2])
    pieces[1::2] = (revealed("".join(INVISIBLE.findall(tag))) + tag for tag in pieces[1::2])
    return mark_safe("".join(pieces))


@register.filter
def numbered(text: str) -> SafeString:
    """A list item for each line. A template's loop takes seconds over a long file."""
    lines = revealed(with_unix_lines(text.removeprefix("\ufeff")).removesuffix("\n"))
    return mark_safe("<li>{}</li>".format(lines.replace("\n", "</li><li>")))


@register.filter
def as_it_stands(gain: str) -> str:
    """A power over nothing at all is no change: "can now send mail" becomes "can send mail".

    The Chinese sentences are worded to serve as both.
    """
    return re.sub(r"^adds ", "has ", re.sub(r"^(can )?now ", r"\1", gain))


register.filter(powers.in_a_row)


@register.filter
def who(person: User | None) -> SafeString:
    return revealed(str(person or _("A deleted account")))
