"""What replies look like, for the OpenAPI document."""

from typing import Annotated, Any, Generic, TypeVar

from django.db.models import TextChoices
from pydantic import BaseModel, Field, GetJsonSchemaHandler, GetPydanticSchema, TypeAdapter
from pydantic.json_schema import JsonSchemaValue

T = TypeVar("T")


class Reply(BaseModel, defer_build=True):
    pass  # Most are read only for the document, so start-up does not build them.


class Page(Reply, Generic[T]):
    items: list[T]
    count: int


def described(shape: Any) -> Any:
    """A `response` that is sent as it is. Checking costs a long list more than writing it, so the tests do that."""

    def schema(_: object, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        # Inside a list, it gets a named entry in the document. By itself, it would be spelt out for each route.
        return dict(handler(TypeAdapter(list[shape]).core_schema)["items"])

    return Annotated[Any, GetPydanticSchema(get_pydantic_json_schema=schema)]


def one_of(choices: type[TextChoices], *more: str) -> Any:
    """The document lists an enum under its class's name, and several apps have a `State` or a `Kind`."""
    return Field(json_schema_extra={"enum": [*choices.values, *more]})


def a_file(content_type: str) -> dict[str, Any]:
    """The `openapi_extra` of a route that can answer with a download."""
    return {"responses": {200: {"content": {content_type: {"schema": {"type": "string", "format": "binary"}}}}}}
