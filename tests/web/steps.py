import uuid

from skillhub.tools.base import ToolContext


def call(tool, user, arguments, seconds=10):
    """As a chat would: plan, then run."""
    tool.checked_plan(user, arguments)
    return tool.run(ToolContext(uuid.uuid4(), seconds, user), arguments)
