"""Outlook's calendar and mail."""

from skillhub.tools.base import Tool

TOOLS: list[Tool] = []
