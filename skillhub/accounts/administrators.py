from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.utils.translation import gettext as _

from skillhub.accounts.access import UserRequest

View = Callable[..., HttpResponse]


def administrators_only(view: View) -> View:
    @wraps(view)
    def checked(request: UserRequest, **kwargs: Any) -> HttpResponse:
        if not request.user.is_admin:
            raise PermissionDenied(_("Only an administrator can do this."))
        return view(request, **kwargs)

    return checked
