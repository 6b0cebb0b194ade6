import tempfile
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_safe

from skillhub.core import downloads
from skillhub.core.database import release_connection
from skillhub.feeds import access, actions, allowance, grants
from skillhub.feeds.archives import Layout, write_archive
from skillhub.feeds.views.replies import ASK_AGAIN, for_agents, refusal
from skillhub.library.files import StoredFiles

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
    file = tempfile.SpooledTemporaryFile(downloads.PIECE_BYTES)  # noqa: SIM115  # The response closes it.
    write_archive(file, package, StoredFiles(package.version), layout)
    release_connection()  # A slow download must not hold one of the pool's.
    response = downloads.just_written(file, f"{package.name}.zip", "application/zip")
    response["ETag"], response["Cache-Control"] = etag, ASK_AGAIN
    return response
