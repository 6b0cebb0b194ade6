from typing import Annotated

from django.utils.translation import gettext_noop
from pydantic import Field

from skillhub.accounts.models import User
from skillhub.engine.schema import Json
from skillhub.personal.models import Kind
from skillhub.tools.argument_types import Line, Required
from skillhub.tools.base import ToolContext
from skillhub.tools.device.base import Reply, page_tool


class Shown(Reply):
    shown: bool = True

    def kept(self, user: User, arguments: Json) -> Json:
        return {"shown": self.shown}


@page_tool(gettext_noop("Show a notification"), Kind.NOTIFICATIONS, Shown, writes=True)
def notifications_show(
    context: ToolContext, title: Annotated[Line, Required], body: Annotated[str, Field(max_length=1000)] = ""
) -> str:
    """Show a system notification on the user's device now, once they click. It cannot wait for a later time."""
    if context.reply["shown"]:
        return "The user's browser showed the notification."
    return "No notification was shown. The user read its text in the chat instead."
