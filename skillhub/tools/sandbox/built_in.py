"""Tools that run code."""

from skillhub.tools.base import Tool

TOOLS: list[Tool] = []
