from django import template
from django.template.context import Context
from django.utils.html import format_html
from django.utils.safestring import SafeString

from skillhub.files import attachments, quota

register = template.Library()
register.simple_tag(lambda: attachments.MAX_ATTACHMENTS, name="max_attachments")


@register.simple_tag(takes_context=True)
def upload_attributes(context: Context) -> SafeString:
    """What static/js/upload.js reads from its element."""
    return format_html('data-token="{}" data-max-bytes="{}"', context.get("csrf_token"), quota.MAX_FILE_BYTES)
