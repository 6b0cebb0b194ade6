"""Put tool calls together from fragments, however a server labels them."""

import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field

from skillhub.core.words import gettext as _

from .errors import ProviderError
from .messages import Call, Json
from .values import as_dict, as_text, clean, clean_json_text, clean_text, is_json_object

MAX_CALLS = 128


@dataclass(slots=True)
class _Draft:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    opaque: Json = field(default_factory=dict)


class CallAssembler:
    def __init__(self) -> None:
        self._drafts: list[_Draft] = []

    def add(self, fragment: Json) -> int:
        """Returns how many characters the fragment added."""
        function = as_dict(fragment.get("function"))
        index = fragment["index"] if type(fragment.get("index")) is int else None
        id_ = str(fragment["id"]) if type(fragment.get("id")) in (str, int) else ""
        name, arguments = as_text(function.get("name")), function.get("arguments")
        if not isinstance(arguments, str):  # Mistral may send the object itself.
            arguments = "" if arguments is None else json.dumps(clean(arguments), ensure_ascii=False)
        extra = as_dict(fragment.get("extra_content"))
        if not (id_ or name or arguments or extra):
            return 0

        draft = self._continued(index, id_, name, arguments) or self._start(index)
        added = len(arguments)
        if id_ and not draft.id:
            draft.id = id_
            added += len(id_)
        if name != draft.name:  # Some servers repeat the name in each fragment; LM Studio sends it in pieces.
            draft.name += name
            added += len(name)
        if arguments:
            draft.arguments.append(arguments)
        if extra:
            draft.opaque["extra_content"] = extra = draft.opaque.get("extra_content", {}) | clean(extra)
            added += len(str(extra))
        return added

    def finish(self, real_names: Mapping[str, str]) -> tuple[Call, ...]:
        return tuple(
            Call(
                id=clean_text(draft.id) or secrets.token_hex(5)[:9],
                name=clean_text(real_names.get(draft.name, draft.name)),
                arguments=clean_json_text("".join(draft.arguments)).strip() or "{}",
                opaque=draft.opaque,
            )
            for draft in self._drafts
            if draft.name or draft.arguments
        )

    def _continued(self, index: int | None, id_: str, name: str, arguments: str) -> _Draft | None:
        """The call that a fragment belongs to, or None if it starts one."""
        candidates = [draft for draft in reversed(self._drafts) if index in (None, draft.index)]
        if not candidates:
            return None
        draft = next((draft for draft in candidates if id_ and draft.id == id_), candidates[0])
        if id_ and id_ != draft.id:
            return None if draft.id or (name and draft.name) else draft
        if not (name and draft.name):
            return draft
        if index is None and not id_:
            return None
        # Whole calls, one after another, with nothing to tell them apart.
        return None if arguments.startswith("{") and is_json_object("".join(draft.arguments)) else draft

    def _start(self, index: int | None) -> _Draft:
        if len(self._drafts) == MAX_CALLS:
            raise ProviderError(
                _("The model asked for over %(limit)s tool calls at once, so none ran. Try again.")
                % {"limit": MAX_CALLS}
            )
        self._drafts.append(_Draft(index))
        return self._drafts[-1]
