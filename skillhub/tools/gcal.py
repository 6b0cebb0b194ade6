"""Google Calendar."""

from skillhub.tools.base import Tool

TOOLS: list[Tool] = []
