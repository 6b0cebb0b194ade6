from base64 import b64decode
from typing import Annotated

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from pydantic import BeforeValidator, Field

from skillhub.accounts.models import User
from skillhub.engine.schema import Json
from skillhub.files import access, attachments, reading
from skillhub.files.errors import WorkspaceError
from skillhub.files.readers.kinds import is_picture
from skillhub.personal.models import Kind
from skillhub.tools.argument_types import Line
from skillhub.tools.base import Result, ToolContext, ToolError
from skillhub.tools.device.base import PageTool, Reply, page_tool


def _bytes(given: object) -> object:
    """A page uploads the file itself, and an API client sends Base64."""
    return b64decode("".join(given.split()), validate=True) if isinstance(given, str) else given


class Photo(Reply):
    image: Annotated[bytes, BeforeValidator(_bytes)]
    name: str = Field("Photo", max_length=1000)

    def kept(self, user: User, arguments: Json) -> Json:
        if not is_picture(self.image):
            raise ValidationError(_("Choose a JPEG, PNG, WebP, GIF, TIFF, BMP or AVIF picture. Export HEIC as JPEG."))
        return {"attachment": str(attachments.attach(user, self.name, self.image).pk)}


class _SlowTool(PageTool):
    @property
    def seconds(self) -> float:
        return reading.OCR.seconds


@page_tool(gettext_noop("Share a photo"), Kind.PHOTOS, Photo, _SlowTool, reads_private=True, returns_outside=True)
def photos_pick(
    context: ToolContext, subject: Annotated[Line, Field(description="What it should show, for the user to read")] = ""
) -> Result:
    """Ask the user to choose or take one photo. Gives the text in it, and the picture too if you can see pictures."""
    if not (photo := access.own_attachments(context.user).filter(pk=context.reply["attachment"]).first()):
        raise ToolError("The user has deleted the photo.")
    try:
        text = reading.text_of(photo.file, context.seconds)
        snapshots = attachments.describe(context.user, [photo.pk])
    except WorkspaceError as error:
        raise ToolError(str(error)) from None
    where = f"The user shared {photo.file.path}. Unless it is shown with their message, you have only its text:"
    return Result(f"{where}\n{text}", attachments=tuple(snapshots))
