def ids(user):
    server, _ = user.mcp_servers.get_or_create(name="Tracker", defaults={"url": "https://mcp.example/mcp"})
    tool = server.tools.create(remote_name="find", name="tracker_find", key="tracker_find", seen={})
    return {"server_id": server.pk, "remote_tool_id": tool.pk, "issuer_hash": "0" * 32}
