"""How much one user may keep. What was deleted counts until it is gone for good, or there would be no bound."""

from django.db.models import Sum
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.accounts.models import User
from skillhub.files.errors import WorkspaceError
from skillhub.files.models import Content, File

MAX_FILE_BYTES = 50 * 2**20
MAX_TOTAL_BYTES = 2**30
MAX_COUNT = 10_000
_MAKE_ROOM = gettext_noop("Delete some on the Files page, then empty Recently deleted.")


def used_bytes(user: User) -> int:
    return int(Content.objects.filter(owner=user).aggregate(total=Sum("size", default=0))["total"])


def check_file_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise WorkspaceError(
            _("%(name)s is larger than %(limit)s MB, the limit for one file.")
            % {"name": name, "limit": MAX_FILE_BYTES >> 20}
        )


def check_room(user: User, size: int) -> None:
    if used_bytes(user) + size > MAX_TOTAL_BYTES:
        raise WorkspaceError(
            _("Your files would come to more than %(limit)s MB. %(advice)s")
            % {"limit": f"{MAX_TOTAL_BYTES >> 20:,}", "advice": _(_MAKE_ROOM)}
        )


def check_count(user: User, more: int) -> None:
    if File.objects.filter(owner=user).count() + more > MAX_COUNT:
        raise WorkspaceError(
            _("You would have more than %(limit)s files and folders. %(advice)s")
            % {"limit": f"{MAX_COUNT:,}", "advice": _(_MAKE_ROOM)}
        )
