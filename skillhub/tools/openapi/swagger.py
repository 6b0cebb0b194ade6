"""Swagger 2's parameters and bodies, said the way OpenAPI 3 says them."""

from skillhub.engine.schema import Json
from skillhub.providers.values import as_list, as_text
from skillhub.tools.layout import FORM, JSON, MULTIPART

_STYLES = {"ssv": "spaceDelimited", "pipes": "pipeDelimited", "tsv": "tabDelimited"}


def upgraded(parameters: list[Json], consumes: object) -> tuple[list[Json], Json]:
    """The parameters and the request body."""
    types = [each for each in as_list(consumes) if isinstance(each, str)]
    others = [each | _style(each) | {"schema": each} for each in parameters if each["in"] not in ("body", "formData")]
    if body := next((each for each in parameters if each["in"] == "body"), None):
        return others, body | {"content": {kind: {"schema": body.get("schema")} for kind in types or [JSON]}}
    if not (fields := {each["name"]: each for each in parameters if each["in"] == "formData"}):
        return others, {}
    required = [name for name, each in fields.items() if each.get("required") is True]
    form = {
        "schema": {"type": "object", "properties": fields, "required": required},
        "encoding": {name: _style(each) for name, each in fields.items()},
    }
    kind = MULTIPART if MULTIPART in types and FORM not in types else FORM
    return others, {"required": bool(required), "content": {kind: form}}


def _style(parameter: Json) -> Json:
    spelling = as_text(parameter.get("collectionFormat"))
    usual = "simple" if parameter["in"] in ("path", "header") else "form"
    return {"style": _STYLES.get(spelling, usual), "explode": spelling == "multi"}
