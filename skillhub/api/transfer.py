"""Importing and exporting skills."""

from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Field, Query, Router, Schema

from skillhub.api import shapes
from skillhub.api.replies import Page, Reply, a_file, described, one_of
from skillhub.api.root import ApiRequest
from skillhub.core.errors import Conflict
from skillhub.library.access import own_skills, visible_skills
from skillhub.library.models import Skill
from skillhub.transfer import access, actions, choices, uploads
from skillhub.transfer.exporting import Export
from skillhub.transfer.forms import AddressForm
from skillhub.transfer.models import Choice, Clash, Import, Item, Kind, Outcome, State
from skillhub.transfer.views.exports import download

router = Router(tags=["Import and export"])


class ImportSource(shapes.Exact):
    address: str = Field("", description="A GitHub repository, or the address of a skill file or archive.")
    text: str = ""
    files: shapes.Files = Field({}, description="Skill files, archives or a folder's files: path to content in Base64.")


class ImportChoices(shapes.Exact):
    choices: dict[int, Choice] = Field({}, description="By position, where you want another than the item's `choice`.")


class Format(Schema):
    strict: bool = Field(False, description="Rewritten to pass the Agent Skills validator.")
    check: bool = Field(False, description="Instead of the zip, its warnings, and the skills that it would leave out.")


class ItemWarning(Reply):
    line: int | None
    message: str


class ImportItem(Reply):
    position: int
    kind: str = one_of(Kind)
    name: str
    description: str
    path: str
    clash: str = one_of(Clash)
    choice: Choice
    options: list[Choice]
    outcome: str = one_of(Outcome)
    problem: str
    line: int | None = Field(description="Of the problem.")
    skill: int | None = Field(description="The one that it clashes with, and later the one that it became.")
    tools: list[str]
    files: list[str]
    warnings: list[ItemWarning]


class ShownImport(Page[ImportItem]):
    state: str = one_of(State)
    problem: str


class ExportCheck(Reply):
    warnings: list[str]
    failures: list[str]
    pre_approving: list[str] = Field(description="Skills whose tools another agent would run without asking.")


def _item(item: Item) -> dict[str, Any]:
    same = ("position", "kind", "name", "description", "path", "clash", "choice", "outcome", "problem", "line")
    return {name: getattr(item, name) for name in same} | {
        "skill": item.skill_id,
        "options": list(choices.options(item)),
        "tools": [name for name, _ in item.tools],
        "files": list(item.manifest),
        "warnings": [{"line": line, "message": message} for line, message in item.warnings],
    }


def _job(request: ApiRequest, import_id: UUID) -> Import:
    return get_object_or_404(access.own_imports(request.auth), pk=import_id)


@router.post("skills/imports", response={HTTPStatus.ACCEPTED: dict[str, UUID]})
def start_import(request: ApiRequest, body: ImportSource) -> Any:
    """Nothing is saved until its state is `ready` and you confirm it."""
    if sum(map(bool, (body.address, body.text, body.files))) != 1 or uploads.PASTED in body.files:
        raise ValidationError(_("Give one of address, text or files, each file with its path."))
    if not body.address:
        files = body.files or {uploads.PASTED: body.text.encode()}
        listing = [(path, len(data)) for path, data in files.items()]
        return {"id": actions.start_upload(listing, [b"".join(files.values())], actor=request.auth).pk}
    if not (form := AddressForm({"address": body.address})).is_valid():
        raise ValidationError(form.errors["address"].as_data())
    return {"id": actions.start_download(form.cleaned_data["address"], actor=request.auth).pk}


@router.get("skills/imports/{uuid:import_id}", response=described(ShownImport))
def read_import(request: ApiRequest, import_id: UUID, query: Query[shapes.Paging]) -> Any:
    job = _job(request, import_id)
    return {"state": job.state, "problem": job.problem, **query.page(job.items.defer("text", "definition"), _item)}


@router.post("skills/imports/{uuid:import_id}/confirm", response={HTTPStatus.ACCEPTED: None})
def confirm_import(request: ApiRequest, import_id: UUID, body: ImportChoices) -> None:
    job = _job(request, import_id)
    if job.state != State.READY:
        raise Conflict(
            _("Only an import that is ready can be confirmed, and this one is %(state)s.") % {"state": job.state}
        )
    offered = {item.position: choices.options(item) for item in job.items.only("position", "kind", "clash")}
    for position, choice in body.choices.items():
        if choice not in offered.get(position, ()):
            raise ValidationError(
                _("There is no item at position %(position)s with the option %(choice)s.")
                % {"position": position, "choice": choice}
            )
    actions.confirm(job, body.choices)


@router.delete("skills/imports/{uuid:import_id}", response={HTTPStatus.NO_CONTENT: None})
def end_import(request: ApiRequest, import_id: UUID) -> None:
    """Stops it if it has begun, keeping what it has saved, and otherwise discards it."""
    job = _job(request, import_id)
    (actions.stop if job.state == State.IMPORTING else actions.discard)(job)


def _exported(skills: QuerySet[Skill], name: str, query: Format) -> Any:
    export = Export(skills, query.strict)
    if not query.check:
        return download(export, f"{name}{'-strict' * query.strict}.zip")
    export.rehearse()
    found = {"warnings": export.warnings, "failures": export.failures}
    notes = {kind: [f"{folder}: {problem}" for folder, problem in each] for kind, each in found.items()}
    return notes | {"pre_approving": export.pre_approving}


@router.get("skills/export", response=described(ExportCheck), openapi_extra=a_file("application/zip"))
def export_skills(request: ApiRequest, query: Query[Format]) -> Any:
    """All your own skills, as a zip."""
    return _exported(own_skills(request.auth), "skills", query)


@router.get("skills/{int:skill_id}/export", response=described(ExportCheck), openapi_extra=a_file("application/zip"))
def export_skill(request: ApiRequest, skill_id: int, query: Query[Format]) -> Any:
    skill = get_object_or_404(visible_skills(request.auth), pk=skill_id)
    return _exported(Skill.objects.filter(pk=skill.pk), skill.slug, query)
