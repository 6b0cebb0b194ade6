from collections.abc import Collection

from skillhub.accounts.models import User
from skillhub.tools.base import Tool


def all_tools(user: User) -> list[Tool]:
    return []


def some_tools(user: User, *, refs: Collection[str], keys: Collection[str]) -> list[Tool]:
    """Those with these references or names. Makes no query if none can be meant."""
    return []
