"""The tools that every instance has. Importing this needs no database."""

from skillhub.tools import web
from skillhub.tools.base import Tool

BUILT_IN: list[Tool] = [web.http_fetch]
