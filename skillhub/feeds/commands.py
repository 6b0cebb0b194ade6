"""What to paste into each agent."""

import shlex
from dataclasses import dataclass
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from skillhub.core.addresses import as_ip


@dataclass(frozen=True)
class Commands:
    index_url: str
    mcp_url: str
    marketplace_url: str | None
    skills: str
    mcp: str
    marketplace: str | None


def why_no_marketplace(origin: str) -> str:
    """Empty if Claude Code would download from there."""
    if not origin.startswith("https:"):
        return _(
            "Claude Code downloads plugins only over HTTPS. Put Skillhub behind an HTTPS proxy, and set SKILLHUB_URL."
        )
    if _is_local(urlsplit(origin).hostname or ""):
        return _("Claude Code downloads no plugins from a loopback or link-local address. Set SKILLHUB_URL to another.")
    return ""


def _is_local(host: str) -> bool:
    if not (address := as_ip(host)):
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_link_local


def commands_for(origin: str, label: str, secret: str) -> Commands:
    base = f"{origin}/feed/{secret}"
    marketplace = None if why_no_marketplace(origin) else f"{base}/marketplace.json"
    server = shlex.quote(f"{origin}/feed/mcp")
    return Commands(
        index_url=base,
        mcp_url=f"{base}/mcp",
        marketplace_url=marketplace,
        # Without --global, the client writes the address into a lock file that people commit.
        skills=f"DO_NOT_TRACK=1 npx skills add {shlex.quote(base)} --global",
        mcp=f'claude mcp add --transport http --scope user {label} {server} --header "Authorization: Bearer {secret}"',
        marketplace=marketplace and f"claude plugin marketplace add {shlex.quote(marketplace)}",
    )
