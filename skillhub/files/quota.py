"""How much one user may keep. What was deleted counts until it is gone for good, or there would be no bound."""

from django.db.models import Sum

from skillhub.accounts.models import User
from skillhub.files.errors import WorkspaceError
from skillhub.files.models import Content, File

MAX_FILE_BYTES = 50 * 2**20
MAX_TOTAL_BYTES = 2**30
MAX_COUNT = 10_000
_MAKE_ROOM = "Delete some on the Files page, then empty Recently deleted."


def used_bytes(user: User) -> int:
    return int(Content.objects.filter(owner=user).aggregate(total=Sum("size", default=0))["total"])


def check_file_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise WorkspaceError(f"{name} is larger than {MAX_FILE_BYTES >> 20} MB, the limit for one file.")


def check_room(user: User, size: int) -> None:
    if used_bytes(user) + size > MAX_TOTAL_BYTES:
        raise WorkspaceError(f"Your files would come to more than {MAX_TOTAL_BYTES >> 20:,} MB. {_MAKE_ROOM}")


def check_count(user: User, more: int) -> None:
    if File.objects.filter(owner=user).count() + more > MAX_COUNT:
        raise WorkspaceError(f"You would have more than {MAX_COUNT:,} files and folders. {_MAKE_ROOM}")
