"""Git's smart HTTP protocol, spoken by dulwich through the guarded client."""

from collections.abc import Callable, Iterator
from io import BytesIO
from types import SimpleNamespace
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from dulwich.client import AbstractHttpGitClient
from dulwich.protocol import CAPABILITY_PACKFILE_URIS

from skillhub.core import guarded
from skillhub.mirrors.sources.base import Bookmark, NotThere, basic, send
from skillhub.mirrors.sources.places import Place

FETCH_SECONDS = 180
MAX_REFS_BYTES = 16 * 2**20
_GREET = "/info/refs?service=git-upload-pack"
_GREETING = "application/x-git-upload-pack-advertisement"
_LONGEST_KEPT_GREETING = 2000


class GuardedGit(AbstractHttpGitClient):
    """In version 2 of the protocol the first reply only lists abilities. `greeting` keeps it, to spare that request."""

    def __init__(self, place: Place, greeting: Bookmark) -> None:
        super().__init__(greeting.get("url") or place.git_url, quiet=True)
        self._fetch_capabilities.discard(CAPABILITY_PACKFILE_URIS)
        self._home, self.greeting = place.git_url, greeting
        self._authorization = place.token and basic(_login(place))

    def _http_request(
        self,
        url: str,
        headers: dict[str, str] | None = None,
        data: bytes | Iterator[bytes] | None = None,
        raise_for_status: bool = True,
    ) -> tuple[Any, Callable[[int], bytes]]:
        # Some hosts speak git only to a client that calls itself git.
        headers = {**(headers or {}), "user-agent": "git/2 (Skillhub)"}
        if isinstance(data, bytes):
            most = settings.MAX_UPLOAD_BYTES if b"want " in data else MAX_REFS_BYTES
            reply = self._send(url, headers=headers, content=data, seconds=FETCH_SECONDS, max_bytes=most)
            return _as_response(reply.media_type, reply.body)
        if not url.endswith(_GREET):
            raise NotThere(
                _("%(origin)s sends git's objects from elsewhere, which is not followed.")
                % {"origin": guarded.origin(self._home)}
            )
        if self.greeting:
            return _as_response(_GREETING, self.greeting["says"].encode("latin-1"))
        reply = self._send(url, headers=headers, max_bytes=MAX_REFS_BYTES)
        if reply.media_type != _GREETING or not reply.url.endswith(_GREET):
            raise NotThere(
                _("%(origin)s does not answer as git's smart HTTP protocol does.")
                % {"origin": guarded.origin(reply.url)}
            )
        if b"version 2" in reply.body[:60] and len(reply.body) <= _LONGEST_KEPT_GREETING:
            self.greeting = {"url": reply.url.removesuffix(_GREET), "says": reply.body.decode("latin-1")}
        return _as_response(reply.media_type, reply.body, reply.url)

    def _send(self, url: str, **more: Any) -> guarded.Response:
        return send(url, home=self._home, authorization=self._authorization, **more)


def _login(place: Place) -> str:
    """GitHub, GitLab and Gitea take a token as the password of any user. Bitbucket names one for its access tokens."""
    user = "x-token-auth" if guarded.origin(place.git_url) == "https://bitbucket.org" else "oauth2"
    return place.token if ":" in place.token else f"{user}:{place.token}"


def _as_response(media_type: str, body: bytes, moved_to: str = "") -> tuple[Any, Callable[[int], bytes]]:
    stream = BytesIO(body)
    return SimpleNamespace(content_type=media_type, redirect_location=moved_to, close=stream.close), stream.read
