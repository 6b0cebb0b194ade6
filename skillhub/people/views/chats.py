from uuid import UUID

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404

from skillhub.accounts.access import UserRequest
from skillhub.chat.access import own_chats
from skillhub.people.export.chats import download


def export(request: UserRequest, chat_id: UUID) -> StreamingHttpResponse:
    chat = get_object_or_404(own_chats(request.user), pk=chat_id)
    return download(chat, "json" if request.GET.get("format") == "json" else "markdown")
