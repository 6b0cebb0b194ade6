"""The administrator says which models may receive private data. Each check gives the reason, or nothing."""

from skillhub.chat.models import Chat
from skillhub.connectors.models import ChatModel
from skillhub.engine.policy import Effects


def _objection(model: ChatModel | None, what: str) -> str:
    barred = model and not model.may_see_private
    return f"{what}, and the administrator lets {model} receive none. Choose another model." if barred else ""


def objection_to_chat(chat: Chat, model: ChatModel | None) -> str:
    return _objection(model, "This chat holds private data, or an attached file") if chat.private_origins else ""


def objection_to_call(effects: Effects, model: ChatModel | None) -> str:
    return _objection(model, "This tool's results are private data") if effects.reads_private else ""
