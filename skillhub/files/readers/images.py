from collections.abc import Iterator
from io import BytesIO

from PIL import Image, ImageOps

from skillhub.core.words import gettext as _
from skillhub.files.child import Refused
from skillhub.files.readers import ocr
from skillhub.files.readers.base import NeedsOcr, Reading

FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP", "AVIF")
MAX_PIXELS = 64_000_000
MODEL_SIDE = 1568  # Model services shrink anything larger.
MAX_PNG_BYTES = 1_000_000
THUMBNAIL_SIDE = 320
Image.MAX_IMAGE_PIXELS = None  # Checked below, once a large JPEG has had the chance to decode at a smaller scale.


def read(data: bytes, reading: Reading) -> Iterator[str]:
    source = Image.open(BytesIO(data), formats=FORMATS)
    width, height = source.size
    source.draft("RGB", (ocr.MAX_SIDE, ocr.MAX_SIDE))
    if source.width * source.height > MAX_PIXELS:
        raise Refused(
            _("It has %(width)s × %(height)s pixels. Shrink it to %(limit)s megapixels or less.")
            % {"width": f"{width:,}", "height": f"{height:,}", "limit": MAX_PIXELS // 10**6}
        )
    if reading.ocr_until is None:
        raise NeedsOcr
    is_photograph = source.format in ("JPEG", "MPO")
    if not is_photograph and (frames := getattr(source, "n_frames", 1)) > 1:
        reading.notices.append(
            _("Only the first of its %(frames)s frames or pages was read. A PDF is read whole.") % {"frames": frames}
        )
    picture = _upright_on_white(source)
    reading.thumbnail = _encoded(picture, THUMBNAIL_SIDE, "JPEG")
    # PNG keeps the small print of a screenshot sharp.
    if not is_photograph and len(sharp := _encoded(picture, MODEL_SIDE, "PNG")) <= MAX_PNG_BYTES:
        reading.image_type, reading.image = "image/png", sharp
    else:
        reading.image_type, reading.image = "image/jpeg", _encoded(picture, MODEL_SIDE, "JPEG")
    lines = ocr.lines(picture)
    reading.notices.append(
        _("Read by OCR, which makes mistakes.") if lines else _("OCR found no text in this picture.")
    )
    yield from lines


def _upright_on_white(picture: Image.Image) -> Image.Image:
    """Pixels only: where and when a photograph was taken stays behind."""
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode.startswith("I;16"):  # Converting would clip all but the darkest greys to white.
        picture = picture.convert("I").point(lambda value: value / 256)
    layer, page = picture.convert("RGBA"), Image.new("RGB", picture.size, "white")
    page.paste(layer, mask=layer)
    return page


def _encoded(picture: Image.Image, side: int, kind: str) -> bytes:
    scale, encoded = min(1, side / max(picture.size)), BytesIO()
    size = (max(1, round(picture.width * scale)), max(1, round(picture.height * scale)))
    picture.resize(size, reducing_gap=3).save(encoded, kind, quality=85)
    return encoded.getvalue()
