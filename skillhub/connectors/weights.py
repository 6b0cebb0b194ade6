"""Fetches a model file from Hugging Face, or a mirror of it, going on from where the last try stopped."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path

import httpx
from django.utils.translation import gettext as _


class DownloadFailed(Exception):
    """The text is shown to the administrator."""


def fetch(hub: str, path: str, target: Path) -> Iterator[tuple[int, int]]:
    """Yields (bytes received, bytes in all). The file gets its real name only once it is whole and checked."""
    owner, repository, file = path.split("/", 2)
    url, host = f"{hub}/{owner}/{repository}/resolve/main/{file}", httpx.URL(hub).host
    part = target.with_suffix(".part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with httpx.Client(follow_redirects=True, timeout=30, headers={"Accept-Encoding": "identity"}) as client:
            size, digest = _describe(client, url)
            for received in _append(client, url, part, size):
                yield received, size
    except httpx.HTTPStatusError as error:
        raise DownloadFailed(
            _("%(host)s answered %(status_code)s for %(path)s.")
            % {"host": host, "status_code": error.response.status_code, "path": path}
        ) from None
    except httpx.HTTPError as error:
        raise DownloadFailed(
            _("The connection to %(host)s failed (%(kind)s).") % {"host": host, "kind": type(error).__name__}
        ) from None
    except OSError as error:
        raise DownloadFailed(_("The file could not be written: %(strerror)s.") % {"strerror": error.strerror}) from None
    with part.open("rb") as whole:
        intact = part.stat().st_size == size and digest in ("", hashlib.file_digest(whole, "sha256").hexdigest())
    if not intact:
        part.unlink()
        raise DownloadFailed(_("The file arrived damaged, and was thrown away."))
    part.replace(target)


def _describe(client: httpx.Client, url: str) -> tuple[int, str]:
    """The hub gives a large file's size and SHA-256 on its redirect to the storage host; a mirror, on the file."""
    final = client.head(url).raise_for_status()
    linked = next((reply.headers for reply in final.history if "x-linked-etag" in reply.headers), final.headers)
    digest = re.search("[0-9a-f]{64}", linked.get("x-linked-etag") or linked.get("etag", ""))
    if not (size := linked.get("x-linked-size") or final.headers.get("content-length")):
        raise DownloadFailed(_("The server did not say how large the file is."))
    return int(size), digest[0] if digest else ""


def _append(client: httpx.Client, url: str, part: Path, size: int) -> Iterator[int]:
    with part.open("ab") as file:
        received = file.tell()
        if received >= size:
            return
        if (lacking := size - received - shutil.disk_usage(part.parent).free) > 0:
            raise DownloadFailed(
                _("The disk needs %(lacking)s GiB more free space.") % {"lacking": f"{lacking / 2**30:.1f}"}
            )
        with client.stream("GET", url, headers={"Range": f"bytes={received}-"}) as reply:
            if reply.raise_for_status().status_code != HTTPStatus.PARTIAL_CONTENT:
                received = file.truncate(0)
            for chunk in reply.iter_raw():
                received += file.write(chunk)
                yield received
