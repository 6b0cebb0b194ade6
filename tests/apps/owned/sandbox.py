from skillhub.tools.sandbox.models import ShellTool


def ids(user):
    tool, _ = ShellTool.objects.get_or_create(
        owner=user, name="today", key="today", command="date", defaults={"parameters": {"properties": {}}}
    )
    return {"shell_tool_id": tool.pk}
