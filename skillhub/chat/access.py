from django.db.models import QuerySet

from skillhub.accounts.models import User
from skillhub.chat.models import Allowance, Chat, Project, ToolCall, Turn


def own_chats(user: User) -> QuerySet[Chat]:
    return Chat.objects.filter(owner=user, deleted_at=None)


def listed_chats(user: User) -> QuerySet[Chat]:
    """A try-it chat is shown only in its editor."""
    return own_chats(user).filter(draft=None).order_by("-used_at")


def deleted_chats(user: User) -> QuerySet[Chat]:
    return Chat.objects.filter(owner=user, deleted_at__isnull=False)


def own_projects(user: User) -> QuerySet[Project]:
    return Project.objects.filter(owner=user, deleted_at=None)


def deleted_projects(user: User) -> QuerySet[Project]:
    return Project.objects.filter(owner=user, deleted_at__isnull=False)


def own_turns(user: User) -> QuerySet[Turn]:
    return Turn.objects.filter(chat__owner=user, chat__deleted_at=None)


def own_calls(user: User) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(turn__chat__owner=user, turn__chat__deleted_at=None).select_related("turn")


def own_allowances(user: User) -> QuerySet[Allowance]:
    return Allowance.objects.filter(owner=user, chat__deleted_at=None, skill__deleted_at=None)
