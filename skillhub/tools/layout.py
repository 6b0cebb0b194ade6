"""Where each argument of an HTTP tool goes. The tool's JSON Schema says so in `x-` keywords, which no model sees."""

import re
from dataclasses import dataclass

from django.utils.translation import gettext as _

from skillhub.engine.schema import Json
from skillhub.providers.values import as_dict
from skillhub.tools import address

JSON, FORM, MULTIPART = "application/json", "application/x-www-form-urlencoded", "multipart/form-data"
_IN_PAIRS = ("form", "spaceDelimited", "pipeDelimited", "tabDelimited", "deepObject", "json")
# The places, each with the OpenAPI styles that it takes. "json" and "form" are fields of the body; "body" is all of it.
STYLES = {
    "path": ("simple", "label", "matrix", "spaceDelimited", "pipeDelimited", "tabDelimited", "json"),
    "query": _IN_PAIRS,
    "header": ("simple", "spaceDelimited", "pipeDelimited", "tabDelimited", "json"),
    "json": (),
    "form": _IN_PAIRS,
    "body": (),
}
IN_BODY = ("json", "form", "body")
OUR_HEADERS = (*address.OUR_HEADERS, "content-type", "idempotency-key")
_KEYWORDS = ("x-in", "x-name", "x-style", "x-explode", "x-content-type")


@dataclass(frozen=True)
class Slot:
    place: str
    name: str  # As the service spells it.
    style: str = ""
    explode: bool = False


def is_json(content_type: str) -> bool:
    return bool(re.match(r"[\w.+-]+/([\w.+-]+\+)?json\b", content_type))


class Layout:
    """Raises ValueError with the cause if no request could be made this way."""

    def __init__(self, method: str, url: str, schema: Json) -> None:
        self._method, self._placeholders = method, address.placeholders(url)
        properties = {name: as_dict(rules) for name, rules in schema["properties"].items()}
        has_form = any(rules.get("x-in") == "form" for rules in properties.values())
        self.content_type: str = schema.get("x-content-type", FORM if has_form else JSON)  # Empty for no body at all.
        if not (isinstance(self.content_type, str) and re.fullmatch(r"([\w.+-]+/[ -~]+)?", self.content_type, re.A)):
            raise ValueError(_("x-content-type must be a media type, such as %(json)s.") % {"json": JSON})
        self.is_form = self.content_type in (FORM, MULTIPART)
        self.slots = {name: self._declared(name, rules) for name, rules in properties.items()}
        self._check_together()

    def slot(self, name: str) -> Slot:
        """Also for an argument that the schema allows without naming it."""
        return self.slots.get(name) or Slot(self._usual_place(name), name)

    def _usual_place(self, name: str) -> str:
        if name in self._placeholders:
            return "path"
        if self._method == "GET" or not (self.is_form or is_json(self.content_type)):
            return "query"
        return "form" if self.is_form else "json"

    def _declared(self, name: str, rules: Json) -> Slot:
        place, style = rules.get("x-in", self._usual_place(name)), rules.get("x-style", "")
        spelled = rules.get("x-name", name)
        if place not in list(STYLES):
            raise ValueError(
                _("x-in of %(name)s must be one of %(names)s.") % {"name": name, "names": ", ".join(STYLES)}
            )
        if style not in ("", *STYLES[place]):
            raise ValueError(
                _("The style %(style)s of %(name)s cannot be used in the %(place)s.")
                % {"style": style, "name": name, "place": place}
            )
        if not isinstance(spelled, str):
            raise ValueError(_("x-name of %(name)s must be text.") % {"name": name})
        if place == "path" and name not in self._placeholders:
            raise ValueError(_("%(name)s goes in the address, so the address must hold {%(name)s}.") % {"name": name})
        if place != "path" and name in self._placeholders:
            raise ValueError(
                _("%(name)s fills {%(name)s} in the address, so it cannot go elsewhere too.") % {"name": name}
            )
        if place in IN_BODY and self._method == "GET":
            raise ValueError(_("%(name)s goes in the body, but a GET request has none.") % {"name": name})
        if place == "header" and (spelled.lower() in OUR_HEADERS or not address.HEADER_NAME.fullmatch(spelled)):
            raise ValueError(_("A parameter cannot set a header named %(spelled)s.") % {"spelled": spelled})
        return Slot(place, spelled, style, rules.get("x-explode", style == "form") is True)

    def _check_together(self) -> None:
        in_body = [slot.place for slot in self.slots.values() if slot.place in IN_BODY]
        if "body" in in_body and len(in_body) > 1:
            raise ValueError(_("One parameter is the whole body, so no other can go in it."))
        if ("json" in in_body and not is_json(self.content_type)) or ("form" in in_body and not self.is_form):
            raise ValueError(_("The body can be JSON or a form, but not both."))

    def taken_by(self, secrets: address.Secrets) -> list[str]:
        """The parameters that would stand where a secret does."""
        taken = {("header", name.lower()) for name in secrets.headers}
        taken |= {("query", name.lower()) for name in secrets.query}
        return [name for name, slot in self.slots.items() if (slot.place, slot.name.lower()) in taken]


def for_models(schema: Json) -> Json:
    """Some providers refuse a keyword that they do not know."""

    def plain(rules: Json) -> Json:
        return {keyword: value for keyword, value in rules.items() if keyword not in _KEYWORDS}

    properties = {name: plain(each) if isinstance(each, dict) else each for name, each in schema["properties"].items()}
    return plain(schema) | {"properties": properties}
