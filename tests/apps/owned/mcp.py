def ids(user):
    server = user.mcp_servers.create(name="Tracker", url="https://mcp.example/mcp", origin="https://mcp.example")
    tool = server.tools.create(remote_name="find", name="tracker_find", key="tracker_find", seen={})
    return {"server_id": server.pk, "remote_tool_id": tool.pk, "issuer_hash": "0" * 32}
