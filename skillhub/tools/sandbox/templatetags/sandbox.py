import re

from django import template
from django.utils.safestring import SafeString, mark_safe

from skillhub.core.tags import revealed
from skillhub.tools.sandbox import machine

register = template.Library()
register.simple_tag(machine.probe, name="sandbox_machine")
# A lone space between words needs no mark.
_SPACES = re.compile(r" {2,}|^ | $")


@register.filter
def listing(code: str) -> SafeString:
    """An element for each line, so that a line that wraps cannot pass for two, and marks for its blanks."""
    plain = revealed(code.removesuffix("\n")).split("\n")
    lines = (_SPACES.sub(r'<span class="spaces">\g<0></span>', line) for line in plain)
    html = "".join(f"<code>{line}\n</code>" for line in lines)
    return mark_safe(html.replace("\t", '<span class="tab">\t</span>'))
