from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.http import HttpResponseBase
from django.utils.translation import gettext as _

from skillhub.accounts.access import UserRequest
from skillhub.accounts.models import User

R = TypeVar("R", bound=HttpResponseBase)


def require_administrator(user: User) -> None:
    if not user.is_admin:
        raise PermissionDenied(_("Only an administrator can do this."))


def administrators_only(view: Callable[..., R]) -> Callable[..., R]:
    @wraps(view)
    def checked(request: UserRequest, **kwargs: Any) -> R:
        require_administrator(request.user)
        return view(request, **kwargs)

    return checked
