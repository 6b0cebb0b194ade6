"""An archive's address gives that one version, and tells nothing of the secret. Clients report such addresses."""

import hmac
import re
import time

from django.utils.crypto import salted_hmac

from skillhub.feeds import access
from skillhub.feeds.archives import Layout
from skillhub.feeds.models import Feed

WINDOW_SECONDS = 15 * 60
NEVER = 0
_GRANT = re.compile(r"([0-9]{1,18})\.([0-9]{1,18})\.([0-9]{1,18})\.[0-9a-f]{32}")


class Granter:
    def __init__(self, feed: Feed, layout: Layout, expires: int) -> None:
        self._feed_id, self._expires = feed.pk, expires
        key = salted_hmac(f"skillhub.feeds.{layout}", feed.digest, algorithm="sha256").digest()
        self._keyed = hmac.new(key, digestmod="sha256")  # Copying it takes half as long as starting from the key.

    def grant(self, version_id: int) -> str:
        terms = f"{self._feed_id}.{version_id}.{self._expires}"
        (signature := self._keyed.copy()).update(terms.encode())
        return f"{terms}.{signature.hexdigest()[:32]}"


def soon() -> int:
    """One to two windows away. It moves in steps, so that an index keeps its ETag meanwhile."""
    return (int(time.time()) // WINDOW_SECONDS + 2) * WINDOW_SECONDS


def redeem(grant: str, layout: Layout) -> tuple[Feed, int] | None:
    """The feed and the version's id, unless the grant is false or late, or its secret is dead."""
    if not (found := _GRANT.fullmatch(grant)):
        return None
    feed_id, version_id, expires = map(int, found.groups())
    if NEVER < expires < time.time() or not (feed := access.live_feeds().filter(pk=feed_id).first()):
        return None
    return (feed, version_id) if hmac.compare_digest(grant, Granter(feed, layout, expires).grant(version_id)) else None
