from datetime import datetime
from typing import Any

from ninja import Router, Schema

from skillhub.api.root import ApiRequest
from skillhub.api.shapes import Exact
from skillhub.personal import permissions
from skillhub.personal.models import Kind

router = Router(tags=["Permissions"])


class ShownPermission(Schema):
    kind: Kind
    allowed: bool
    granted_at: datetime | None


class PermissionList(Schema):
    items: list[ShownPermission]


class PermissionChange(Exact):
    allowed: bool


def _shown(kind: Kind, granted: dict[str, datetime]) -> dict[str, Any]:
    return {"kind": kind, "allowed": kind in granted, "granted_at": granted.get(kind)}


@router.get("permissions", response=PermissionList)
def list_permissions(request: ApiRequest) -> Any:
    """Each kind of personal data, and whether skills may use it."""
    granted = permissions.granted(request.auth)
    return {"items": [_shown(kind, granted) for kind in Kind]}


@router.put("permissions/{slug:kind}", response=ShownPermission)
def set_permission(request: ApiRequest, kind: Kind, body: PermissionChange) -> Any:
    """Allowing a kind lets the calls that wait for it go on."""
    (permissions.grant if body.allowed else permissions.revoke)(request.auth, kind)
    return _shown(kind, permissions.granted(request.auth))
