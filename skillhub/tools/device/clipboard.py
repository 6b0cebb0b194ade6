from typing import Annotated

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import Field

from skillhub.accounts.models import User
from skillhub.core.text import clip, storable, with_unix_lines
from skillhub.engine.schema import Json
from skillhub.personal.models import Kind
from skillhub.tools.base import MAX_RESULT, ToolContext
from skillhub.tools.device.base import Reply, page_tool

MAX_CHARACTERS = 200_000


class Pasted(Reply):
    text: str

    def kept(self, user: User, arguments: Json) -> Json:
        if len(text := with_unix_lines(self.text)) > MAX_CHARACTERS:
            problem = _("This has more than %(limit)s characters. Paste a part of it, or attach it as a file.")
            raise ValidationError(problem % {"limit": f"{MAX_CHARACTERS:,}"})
        return {"text": clip(storable(text), MAX_RESULT - 100)}


class Copied(Reply):
    def kept(self, user: User, arguments: Json) -> Json:
        return {"copied": True}


@page_tool(gettext_noop("Read the clipboard"), Kind.CLIPBOARD, Pasted, reads_private=True, returns_outside=True)
def clipboard_read(context: ToolContext) -> str:
    """Read the text on the user's clipboard. The user is shown a button, and their browser reads it."""
    text = context.reply["text"]
    return f"The clipboard holds:\n{text}" if text.strip() else "The clipboard holds no text."


@page_tool(gettext_noop("Copy to the clipboard"), Kind.CLIPBOARD, Copied, writes=True)
def clipboard_write(context: ToolContext, text: Annotated[str, Field(min_length=1, max_length=MAX_CHARACTERS)]) -> str:
    """Put a text on the user's clipboard, in place of what is there. The user sees it, and clicks to copy it."""
    return "The text is on the user's clipboard."
