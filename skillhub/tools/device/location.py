from typing import Annotated

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import Field

from skillhub.accounts.models import User
from skillhub.core.text import storable_line
from skillhub.engine.schema import Json
from skillhub.personal.models import Kind
from skillhub.tools.base import ToolContext
from skillhub.tools.device.base import Reply, page_tool

ROUGH_DIGITS, ROUGH_METRES = 2, 1000


class Position(Reply):
    latitude: float | None = Field(None, ge=-90, le=90)
    longitude: float | None = Field(None, ge=-180, le=180)
    accuracy: float | None = Field(None, ge=0, le=40_000_000)
    place: str = Field("", max_length=200)

    def kept(self, user: User, arguments: Json) -> Json:
        if place := storable_line(self.place):
            return {"place": place}
        if self.latitude is None or self.longitude is None:
            raise ValidationError(_("Name a place, or give both a latitude and a longitude."))
        # Rounded before it is stored: the card promised no more than this.
        digits, least = (5, 1) if arguments["precise"] else (ROUGH_DIGITS, ROUGH_METRES)
        metres = None if self.accuracy is None else max(least, round(self.accuracy))
        return {
            "latitude": f"{self.latitude:.{digits}f}",
            "longitude": f"{self.longitude:.{digits}f}",
            "metres": metres,
        }


@page_tool(gettext_noop("Share your location"), Kind.LOCATION, Position, reads_private=True)
def location_get(
    context: ToolContext,
    precise: Annotated[bool, Field(description="True only if the nearest kilometre is not enough")] = False,
) -> str:
    """Get the latitude and longitude of the user's device. The user is shown a button, and may name a place instead."""
    reply = context.reply
    if "place" in reply:
        return f"The user says that they are at: {reply['place']}"
    within = f", to within about {reply['metres']:,} m" if reply["metres"] else ""
    return f"Latitude {reply['latitude']}, longitude {reply['longitude']}{within}."
