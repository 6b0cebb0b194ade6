import time
from base64 import b64encode

from skillhub.files.child import Json, serve
from skillhub.files.readers.base import NeedsOcr, Reading
from skillhub.files.readers.kinds import reader_for


def extract(job: Json, data: bytes) -> Json:
    reading = Reading(time.monotonic() + job["ocr_seconds"] if job["ocr_seconds"] else None)
    try:
        text = reading.gather(reader_for(data)(data, reading))
    except NeedsOcr:
        return {"needs_ocr": True}
    pictures = {"image": b64encode(reading.image).decode(), "thumbnail": b64encode(reading.thumbnail).decode()}
    return {"text": text, "notice": " ".join(reading.notices), "image_type": reading.image_type, **pictures}


if __name__ == "__main__":
    serve(extract)
