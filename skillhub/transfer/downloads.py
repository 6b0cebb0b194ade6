"""What is at an address, as a source."""

import io
import re
from dataclasses import replace
from http import HTTPStatus

from django.conf import settings
from django.utils.translation import gettext as _

from skillhub.core import guarded
from skillhub.skillformat import Entry, SourceRefused, archive_entries, is_archive
from skillhub.transfer import addresses, github
from skillhub.transfer.findings import Source

SECONDS = 180
_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*+<(?:!doctype html|html)", re.IGNORECASE)
# Some servers call everything text/html.
_NOT_A_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:---|[#{[])")


def fetch(url: str) -> Source:
    """Raises SourceRefused, with a message that holds no part of the address but its origin."""
    place = github.place_of(url)
    if place and not place.is_file:
        return _repository(place)
    data = _body(_get(place.file_url if place else url))
    folder, file = addresses.last_steps(url)
    if place:
        shown_as = identity = "/".join([place.label, *place.steps])
    else:
        shown_as, identity = f"{guarded.origin(url)}/…/{file}".removesuffix("/"), addresses.identity_of(url)
    name = folder if file.lower() == "skill.md" else ""
    return Source([Entry(file, len(data), lambda: data)], file, shown_as, identity, name)


def _repository(place: github.Place) -> Source:
    name = place.repository.partition("/")[2]
    problem = _("GitHub has no such public repository.")
    if place.steps:
        problem = _("GitHub has no such public repository, or no such branch in it.")
    for ref, folder in place.readings():
        reply = _get(place.archive_url(ref))
        if reply.status == HTTPStatus.MULTIPLE_CHOICES:  # A branch and a tag have this name.
            reply = _get(place.archive_url(f"refs/heads/{ref}"))
        if reply.status == HTTPStatus.NOT_FOUND:
            continue
        # The archive's one top folder is named for the ref, which must not make it another source.
        entries = [
            replace(entry, path=f"{name}/{path}")
            for entry in archive_entries(io.BytesIO(_body(reply)))
            if (path := entry.path.partition("/")[2]) and (not folder or f"{path}/".startswith(f"{folder}/"))
        ]
        if entries or not folder:
            return Source(entries, name, name, place.label.lower(), name)
        problem = _('That repository has no folder "%(folder)s" in %(ref)s.') % {"folder": folder, "ref": ref}
    raise SourceRefused(
        _("%(problem)s Check the address. For a private repository, download its zip and import that.")
        % {"problem": problem}
    )


def _get(url: str) -> guarded.Response:
    try:
        return guarded.request(
            "GET", url, internal_hosts=settings.INTERNAL_HOSTS, seconds=SECONDS, max_bytes=settings.MAX_UPLOAD_BYTES
        )
    except guarded.RequestFailed as error:
        raise SourceRefused(str(error)) from None


def _body(reply: guarded.Response) -> bytes:
    origin, body = guarded.origin(reply.url), reply.body
    if reply.status == HTTPStatus.TOO_MANY_REQUESTS or reply.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise SourceRefused(
            _("%(origin)s answered HTTP %(status)s. Try again later.") % {"origin": origin, "status": reply.status}
        )
    if reply.status != HTTPStatus.OK:
        raise SourceRefused(
            _("%(origin)s answered HTTP %(status)s. Check that the address opens without signing in.")
            % {"origin": origin, "status": reply.status}
        )
    if reply.truncated:
        limit = settings.MAX_UPLOAD_BYTES >> 20
        raise SourceRefused(
            _("The download is over %(limit)s MiB. Download it yourself, and import only its skills.")
            % {"limit": limit}
        )
    claims_page = reply.media_type in ("text/html", "application/xhtml+xml")
    if _PAGE.match(body) or (claims_page and not is_archive(body) and not _NOT_A_PAGE.match(body)):
        raise SourceRefused(
            _(
                "%(origin)s sent a web page, not a skill file. Use the address of the file itself, often "
                "behind Raw or Download, or save the file and import that."
            )
            % {"origin": origin}
        )
    return body
