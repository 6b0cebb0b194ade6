"""What an API token can be limited to. `api/root.py` says which requests each scope opens."""

from django.utils.translation import gettext_lazy as _

EVERYTHING = "*"
SCOPES = {
    "skills:read": _("Read skills, agents, the library and proposals"),
    "skills:write": _("Also write, follow and propose skills and agents"),
    "review": _("Decide proposals and look after the library"),
    "chats": _("Chat, search chats, manage projects, and approve calls to your tools"),
    "shortcuts": _("Run your shortcuts, and read their answers"),
    "tools": _("Manage your tools"),
    "teams": _("Manage teams, members and blocks; read notifications"),
    "health": _("Import, read and delete your health data"),
    "audit": _("Read the audit log"),
    "usage": _("Read token use and limits"),
    "metrics": _("Read the server's metrics and status, if you are an administrator"),
    EVERYTHING: _("All that you can do through the API"),
}
