"""A user's own health data."""

from datetime import date, datetime
from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Field, Query, Router

from skillhub.api import shapes
from skillhub.api.replies import Page, Reply, described, one_of
from skillhub.api.root import ApiRequest
from skillhub.personal.health import access, actions, problems, summaries
from skillhub.personal.health.metrics import METRICS
from skillhub.personal.health.models import Import, State

router = Router(tags=["Health"])
_FILE = {"requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}}


class Holding(Reply):
    unit: str = Field(description="All its values are in this, whatever the file had.")
    first: date
    last: date
    days: int
    sources: list[str]


class Holdings(Reply):
    time_zone: str
    metrics: dict[str, Holding]


class DailyValues(Reply):
    unit: str
    days: dict[date, float]


class HealthImport(Reply):
    """The counts and `ignored` are there once it is done."""

    id: UUID
    name: str
    size: int
    state: str = one_of(State)
    percent: int
    problem: str
    created_at: datetime
    samples: int | None = None
    skipped: int | None = None
    ignored: list[str] | None = Field(None, description="Columns or metrics that mean nothing here.")
    new_days: int | None = None
    changed_days: int | None = None


def _import(job: Import) -> dict[str, Any]:
    same = {name: getattr(job, name) for name in ("id", "name", "size", "state", "percent", "created_at")}
    return same | {"problem": problems.in_words(job.problem), **job.report}


@router.get("health", response=described(Holdings))
def read_holdings(request: ApiRequest) -> Any:
    health = summaries.of(request.auth)
    metrics = {metric: {"unit": METRICS[metric].unit, **health.holding(metric)} for metric in health.held}
    return {"time_zone": health.zone.key, "metrics": metrics}


@router.delete("health", response={HTTPStatus.NO_CONTENT: None})
def delete_health(request: ApiRequest) -> None:
    """All of it, for good."""
    actions.delete_everything(actor=request.auth, for_good=True)


@router.get("health/days", response=described(DailyValues))
def read_days(request: ApiRequest, metric: str, start: date = date.min, end: date = date.max) -> Any:
    """A day with no data is left out."""
    if metric not in METRICS:
        raise ValidationError(_("metric must be one of %(metrics)s.") % {"metrics": ", ".join(METRICS)})
    if start > end:
        raise ValidationError(_("end is before start."))
    days = summaries.of(request.auth).days(metric, start, end)
    return {"unit": METRICS[metric].unit, "days": {day.date.isoformat(): day.value for day in days}}


@router.post("health/upload", response={HTTPStatus.ACCEPTED: dict[str, UUID]}, openapi_extra=_FILE)
def upload_health(request: ApiRequest, name: str = "") -> Any:
    """The body is the file: an Apple Health export, zipped or not, or a CSV. A form with a `file` works too."""
    if request.content_type != "multipart/form-data":
        return {"id": actions.start_import(name or "upload", request.read, actor=request.auth).pk}
    if not (file := request.FILES.get("file")):
        raise ValidationError(_("The form has no field named file."))
    return {"id": actions.start_import(name or file.name or "upload", file.read, actor=request.auth).pk}


@router.get("health/imports", response=described(Page[HealthImport]))
def list_health_imports(request: ApiRequest, query: Query[shapes.Paging]) -> Any:
    return query.page(access.listed_imports(request.auth), _import)


@router.get("health/imports/{uuid:health_import_id}", response=described(HealthImport))
def read_health_import(request: ApiRequest, health_import_id: UUID) -> Any:
    return _import(get_object_or_404(access.listed_imports(request.auth), pk=health_import_id))


@router.delete("health/imports/{uuid:health_import_id}", response={HTTPStatus.NO_CONTENT: None})
def delete_health_import(request: ApiRequest, health_import_id: UUID) -> None:
    """Cancels it, or deletes for good what no other import holds."""
    get_object_or_404(row := access.own_imports(request.auth).filter(pk=health_import_id))
    actions.delete(row, actor=request.auth, for_good=True)
