"""The user's files."""

from skillhub.tools.base import Tool

TOOLS: list[Tool] = []
