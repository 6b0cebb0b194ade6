import asyncio
import tempfile
from collections.abc import AsyncIterator
from http import HTTPStatus
from typing import IO

from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.cache import get_conditional_response
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from skillhub.core.database import release_connection
from skillhub.feeds import access, actions, allowance, grants
from skillhub.feeds.archives import Layout, write_archive
from skillhub.feeds.views.replies import ASK_AGAIN, for_agents, refusal
from skillhub.library.files import StoredFiles

CHUNK_BYTES = 2**18
GONE = "This address has expired, or the skill has changed. Fetch the index again, or update the marketplace."


@for_agents
@require_safe
def archive(request: HttpRequest, layout: Layout) -> HttpResponseBase:
    if not (granted := grants.redeem(request.GET.get("grant", ""), layout)):
        return refusal(HTTPStatus.NOT_FOUND, GONE)
    feed, version_id = granted
    allowance.spend(feed, allowance.DOWNLOAD)
    packages = access.served_packages(feed.team).select_related("version").defer("version__text", "frontmatter")
    if not (package := packages.filter(version=version_id).first()) or not package.version:
        return refusal(HTTPStatus.NOT_FOUND, GONE)
    actions.note_use(feed)
    etag = f'"{package.archive_digest if layout == "skill" else package.plugin_digest}"'
    headers = {"ETag": etag, "Cache-Control": ASK_AGAIN}
    unchanged = get_conditional_response(request, etag, response=HttpResponse(headers=headers))
    if unchanged and unchanged.status_code != HTTPStatus.OK:
        return unchanged

    allowance.spend(feed, sum(size for _, size in package.manifest.values()))
    file = tempfile.SpooledTemporaryFile(CHUNK_BYTES)  # noqa: SIM115  # The response closes it.
    write_archive(file, package, StoredFiles(package.version), layout)
    release_connection()  # A slow download must not hold one of the pool's.
    headers |= {
        "Content-Disposition": content_disposition_header(True, f"{package.name}.zip") or "",
        "Content-Length": str(file.tell()),
        "Content-Encoding": "identity",  # Keeps the gzip middleware off.
        "X-Content-Type-Options": "nosniff",
    }
    return StreamingHttpResponse(_chunks(file), content_type="application/zip", headers=headers)


async def _chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
    with file:
        file.seek(0)
        while chunk := await asyncio.to_thread(file.read, CHUNK_BYTES):
            yield chunk
