"""An operation's parameters and body, as the one JSON Schema of a tool."""

import json
import re
from collections.abc import Collection

from django.utils.translation import gettext as _

from skillhub.core.text import load_json
from skillhub.engine.schema import Json
from skillhub.providers.values import as_dict, as_list, as_text
from skillhub.tools import layout
from skillhub.tools.openapi.document import Document, Unsupported, shortened
from skillhub.tools.openapi.schemas import MAX_DESCRIPTION, Converter, TooLarge

# Each tool's schema goes into every prompt that offers it. This is about 4,000 tokens.
ROOMY, MAX_CHARACTERS = 16_000, 45_000
DEPTHS = (6, 3, 2, 1)
_IGNORED_HEADERS = ("accept", "authorization", *layout.OUR_HEADERS)
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
Position = tuple[str, str]  # A place, and a name in lower case.


def inputs_of(
    document: Document, path: str, parameters: list[Json], body: Json, keys: Collection[Position]
) -> "Inputs":
    """As deep as there is room for. A parameter that stands where one of the `keys` does is left out."""
    for depth in DEPTHS:
        inputs = Inputs(document, Converter(document, depth), path)
        try:
            inputs.add_parameters([each for each in parameters if (each["in"], each["name"].lower()) not in keys])
            inputs.add_body(body)
        except TooLarge:
            continue
        text = json.dumps(inputs.schema)
        document.spend(len(text) // 50)
        if len(text) <= (MAX_CHARACTERS if depth == DEPTHS[-1] else ROOMY) and _is_storable(text):
            if depth < DEPTHS[0]:
                inputs.notes.append(_("Its schema is large, so the model is not told the shape of nested values."))
            return inputs
    raise Unsupported(_("Its parameters are too many or too complex to describe to a model."))


def _is_storable(text: str) -> bool:
    try:
        load_json(text)
    except ValueError:  # Nested too deep.
        return False
    return True


class Inputs:
    def __init__(self, document: Document, converter: Converter, path: str) -> None:
        self._document, self._converter, self.path = document, converter, path
        self.notes: list[str] = []
        self.schema: Json = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}

    def add_parameters(self, parameters: list[Json]) -> None:
        declared = {each["name"]: each for each in parameters if each["in"] == "path"}
        names = {
            name: self._add(name, "path", self._rules(declared.get(name, {"in": "path"})), required=True)
            for name in dict.fromkeys(_PLACEHOLDER.findall(self.path))
        }
        self.path = _PLACEHOLDER.sub(lambda found: f"{{{names[found[1]]}}}", self.path)
        for each in parameters:
            name, place, required = each["name"], each["in"], each.get("required") is True
            if place == "query" or (place == "header" and name.lower() not in _IGNORED_HEADERS):
                self._add(name, place, self._rules(each), required=required)
            elif place not in ("path", "header"):
                self._do_without(
                    _("the %(place)s parameter %(name)s")
                    % {"place": shortened(place, 20), "name": shortened(name, 64)},
                    required=required,
                )

    def _rules(self, parameter: Json) -> Json:
        kind, content = next(iter(as_dict(parameter.get("content")).items()), ("", parameter))
        rules = self._converter.convert(as_dict(content).get("schema") or {"type": "string"})
        if description := shortened(parameter.get("description"), MAX_DESCRIPTION):
            rules["description"] = description
        return rules | ({"x-style": "json"} if layout.is_json(kind) else _style(parameter, parameter["in"], rules))

    def add_body(self, body: Json) -> None:
        content, required = as_dict(body.get("content")), body.get("required") is True
        self._document.spend(sum(1 + len(kind) // 100 for kind in content))
        self.schema["x-content-type"] = ""
        if not (offered := sorted(content, key=lambda each: _preference(_media_type(each)))):
            return
        kind, media = _media_type(offered[0]), as_dict(content[offered[0]])
        rules = self._converter.convert(media.get("schema"))
        if _is_file(rules) or _preference(kind) > _preference("text/plain"):
            raise Unsupported(
                _("Its body is a file (%(kind)s), which a tool cannot send.") % {"kind": shortened(kind, 60)}
            )
        self.schema["x-content-type"] = kind
        is_form = kind in (layout.FORM, layout.MULTIPART)
        if not (is_form or layout.is_json(kind)):
            self._add("body", "body", {"type": "string", "description": f"The body, as {kind}."}, required=required)
        elif "properties" not in rules or "anyOf" in rules or (not is_form and rules.get("additionalProperties")):
            self._add("body", "body", rules, required=required)
        else:
            self._add_fields(rules, as_dict(media.get("encoding")) if is_form else None)

    def _add_fields(self, body: Json, encodings: Json | None) -> None:
        needed = dict.fromkeys(body.get("required", []))
        fields = body["properties"] | {name: {} for name in needed if name not in body["properties"]}
        for name, rules in fields.items():
            if encodings is None:
                self._add(name, "json", rules, required=name in needed)
            elif _is_file(rules):
                self._do_without(
                    _("a file in the field %(name)s") % {"name": shortened(name, 64)},
                    required=name in needed or len(fields) == 1,
                )
            else:
                encoding = as_dict(encodings.get(name))
                # In a multipart body, an object is a JSON part unless a style is given.
                is_part = self.schema["x-content-type"] == layout.MULTIPART and "style" not in encoding
                as_json = layout.is_json(as_text(encoding.get("contentType"))) and rules.get("type") != "string"
                style = {"x-style": "json"} if as_json else {} if is_part else _style(encoding, "form", rules)
                self._add(name, "form", rules | style, required=name in needed)

    def _add(self, spelled: str, place: str, rules: Json, *, required: bool) -> str:
        """Providers take only plain names, and a path and a body may each have an `id`."""
        plain = re.sub(r"[^\w.-]+", "_", spelled, flags=re.ASCII)[:56]
        name = stem = (plain if plain == spelled else plain.strip("_")) or "value"
        number = 1
        while name in self.schema["properties"]:
            name = f"{stem}_{(number := number + 1)}"
        self._document.spend((number + len(spelled)) // 50)
        rules.pop("readOnly", None)
        self.schema["properties"][name] = rules | {"x-in": place} | ({"x-name": spelled} if name != spelled else {})
        self.schema["required"] += [name] if required else []
        return name

    def _do_without(self, what: str, *, required: bool) -> None:
        if required:
            raise Unsupported(_("It needs %(what)s, which a tool cannot send.") % {"what": what})
        self.notes.append(_("It will do without %(what)s.") % {"what": what})


def _style(source: Json, place: str, rules: Json) -> Json:
    usual = "simple" if place in ("path", "header") else "form"
    style = source.get("style") if source.get("style") in layout.STYLES[place] else usual
    types = set(as_list(rules.get("type")) or [rules.get("type")])
    if style not in ("label", "matrix") and not types & {"array", "object", None}:
        return {}  # The other styles spell a simple value alike.
    return {"x-style": style, "x-explode": source.get("explode", style == "form") is True}


def _media_type(offered: str) -> str:
    kind = offered.partition(";")[0].strip().lower()
    return layout.JSON if kind in ("*/*", "application/*", "application/*+json") else kind


def _preference(kind: str) -> int:
    is_text = bool(re.fullmatch(r"text/[\w.+-]+|application/[\w.+-]*(xml|yaml|ndjson|graphql|sql)", kind))
    ranks = [kind == layout.JSON, layout.is_json(kind), kind == layout.FORM, kind == layout.MULTIPART, is_text, True]
    return ranks.index(True)


def _is_file(rules: Json) -> bool:
    return "binary" in (rules.get("format"), rules.get("items", {}).get("format"))
