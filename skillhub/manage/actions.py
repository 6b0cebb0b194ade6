"""An administrator's changes to models. The audit log gets a model's name, since its address may hold a key."""

from typing import Any

from django.db import transaction

from skillhub.accounts.models import User
from skillhub.audit.log import record
from skillhub.connectors import actions as connectors
from skillhub.connectors.models import ChatModel


@transaction.atomic
def add_server_model(url: str, key: str, name: str, api: str, *, actor: User) -> None:
    connectors.add_server_model(url, key, name, api)
    record(actor, "admin.model_added", name)


@transaction.atomic
def add_model_file(name: str, *, actor: User) -> None:
    connectors.add_model_file(name)
    record(actor, "admin.model_added", name)


@transaction.atomic
def start_download(name: str, *, actor: User) -> None:
    connectors.start_download()
    record(actor, "admin.model_download_started", name)


@transaction.atomic
def cancel_download(name: str, *, actor: User) -> None:
    connectors.cancel_download()
    record(actor, "admin.model_download_cancelled", name)


@transaction.atomic
def change_model(model: ChatModel, *, actor: User, **values: Any) -> None:
    changes = {name: value for name, value in values.items() if getattr(model, name) != value}
    connectors.change_model(model, **changes)
    if (allowed := changes.pop("may_see_private", None)) is not None:
        record(actor, "admin.private_data_allowed" if allowed else "admin.private_data_barred", str(model))
    if changes:
        record(actor, "admin.model_changed", f"{model}: {', '.join(changes)}")


@transaction.atomic
def make_default(model: ChatModel, *, actor: User) -> None:
    connectors.make_default(model)
    record(actor, "admin.model_made_default", str(model))


@transaction.atomic
def remove_model(model: ChatModel, *, actor: User) -> None:
    connectors.remove_model(model)
    record(actor, "admin.model_removed", str(model))
