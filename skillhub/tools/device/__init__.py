"""Tools that the user's own browser carries out, on a click."""

from skillhub.tools.base import Tool
from skillhub.tools.device.clipboard import clipboard_read, clipboard_write
from skillhub.tools.device.location import location_get
from skillhub.tools.device.notifications import notifications_show
from skillhub.tools.device.photos import photos_pick

TOOLS: list[Tool] = [clipboard_read, clipboard_write, location_get, notifications_show, photos_pick]
