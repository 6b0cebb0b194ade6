"""The administrator says which models may receive private data. Each check gives the reason, or nothing."""

from django.utils.translation import gettext as _

from skillhub.chat.models import Chat
from skillhub.connectors.models import ChatModel
from skillhub.engine.policy import Effects


def _objection(model: ChatModel | None, text: str) -> str:
    barred = model and not model.may_see_private
    return text % {"model": model} if barred else ""


def objection_to_chat(chat: Chat, model: ChatModel | None) -> str:
    text = _(
        "This chat holds private data, or an attached file, and the administrator lets %(model)s receive none. "
        "Choose another model."
    )
    return _objection(model, text) if chat.private_origins else ""


def objection_to_call(effects: Effects, model: ChatModel | None) -> str:
    text = _(
        "This tool's results are private data, and the administrator lets %(model)s receive none. Choose another model."
    )
    return _objection(model, text) if effects.reads_private else ""
