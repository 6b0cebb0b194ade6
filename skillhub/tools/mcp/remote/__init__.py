"""All that speaks to a server. The SDK takes over a second to import, so import these modules on first use."""

import logging

# The SDK logs redirects and replies that it cannot read, and either may quote a key. Failures reach the user instead.
for _name in ("mcp.client", "mcp.shared.jsonrpc_dispatcher", "client"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)
