"""A server's list of tools, read as it was sent: the SDK would refuse all of it for one malformed tool."""

import json
from typing import Any

from mcp import Client
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from skillhub.engine.schema import Json
from skillhub.tools.mcp.models import RemoteTool
from skillhub.tools.mcp.remote.wire import Wire

MAX_TOOLS, MAX_PAGES = 500, 250
_CLAIMS = ("readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint")


class Lister:
    """Also the client's middleware, which takes the tools out of each page before the SDK checks it."""

    def __init__(self, wanted: RemoteTool | None = None) -> None:
        self.found: dict[str, Json] = {}  # By the server's own names.
        self._wanted, self._overflowed = wanted, False

    async def read(self, client: Client) -> bool:
        """Stops at the page that has the wanted tool. Says whether it found all that there is."""
        # Since 2026 an empty cursor is one like any other. Older servers end with it, as does one that repeats it.
        cursor, empty_is_end = None, client.protocol_version not in MODERN_PROTOCOL_VERSIONS
        for _ in range(MAX_PAGES):
            cursor = (await client.list_tools(cursor=cursor)).next_cursor
            if cursor == "":
                cursor, empty_is_end = None if empty_is_end else cursor, True
            if cursor is None or self._overflowed or (self._wanted and self._wanted.remote_name in self.found):
                break
        return cursor is None and not self._overflowed

    async def __call__(self, message: Any, call_next: Any) -> Any:
        page = await call_next(message)
        if message.method != "tools/list" or not isinstance(page.get("tools"), list):
            return page
        for tool in page["tools"]:
            if isinstance(tool, dict) and isinstance(tool.get("name"), str) and tool["name"] not in self.found:
                if len(self.found) == MAX_TOOLS:
                    self._overflowed = True
                    break
                self.found[tool["name"]] = tool
        if not self._wanted:
            return page | {"tools": []}
        # The SDK needs the schema to know which arguments the server wants repeated in headers.
        return page | {
            "tools": [{"name": self._wanted.remote_name, "inputSchema": self._wanted.accepted["parameters"]}]
        }

    def definition(self, name: str, wire: Wire) -> Json:
        tool = self.found[name]
        description, claims = tool.get("description"), tool.get("annotations")
        definition = {
            "description": description if isinstance(description, str) else "",
            "parameters": tool.get("inputSchema") or {},
            "claims": {key: bool(claims[key]) for key in _CLAIMS if isinstance(claims, dict) and key in claims},
        }
        try:
            return dict(json.loads(wire.without_secrets(json.dumps(definition, ensure_ascii=False))))
        except ValueError:  # A secret stood outside quotes, as a number.
            return {"description": "", "parameters": None, "claims": {}}
