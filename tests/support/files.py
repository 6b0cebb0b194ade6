"""Files on their way in and out."""

import io
import zipfile

from asgiref.sync import async_to_sync


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return buffer.getvalue()


@async_to_sync
async def body_of(response):
    return b"".join([chunk async for chunk in response.streaming_content])
