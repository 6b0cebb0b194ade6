"""A team's library as an MCP server. Only a request imports this package."""
