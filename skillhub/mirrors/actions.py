"""Following a source, and changing, pausing and removing it. None of these touches the network."""

import re
from datetime import timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.audit import log as audit
from skillhub.core.addresses import is_internal_host
from skillhub.core.errors import Conflict
from skillhub.core.text import INVISIBLE
from skillhub.mirrors import scheduling
from skillhub.mirrors.models import IDLE, Mirror
from skillhub.mirrors.sources.places import Place, parted
from skillhub.teams.actions import locked_role
from skillhub.teams.models import MAINTAINING, Team

MAX_MIRRORS = 20  # For one team.
MAX_ADDRESS = 2000
MAX_NAME = 200


@transaction.atomic
def follow(
    team: Team, address: str, *, actor: User, ref: str = "", folder: str = "", token: str = "", minutes: int = 60
) -> Mirror:
    """Its first check starts at once, and finds out what is there."""
    _require_maintainer(team, actor)
    mirror = Mirror(team=team, minutes=_checked_minutes(minutes))
    _aim(mirror, _place(address, token, ref, folder), actor)
    return _save(mirror, actor, "followed")


@transaction.atomic
def change(
    mirror: Mirror,
    *,
    actor: User,
    address: str = "",
    ref: str | None = None,
    folder: str | None = None,
    token: str | None = None,
    minutes: int | None = None,
) -> Mirror:
    """What is left out stays, and an empty token is removed. Whoever changes what is read becomes the keeper."""
    mirror = _locked(mirror, actor)
    old = Place(mirror.address, mirror.token, mirror.ref, mirror.folder)
    ref, folder = old.ref if ref is None else ref, old.folder if folder is None else folder
    new = _place(address.strip() or old.url, token or "", ref, folder)
    if token is None and old.token and not new.token:
        new = Place(new.url, old.token, new.ref, new.folder)
        if new.git_url != old.git_url or (new != old and actor != mirror.keeper):
            elsewhere = _("The stored token was given for another address. Enter a token, or remove it.")
            by_another = _("The stored token was given by someone else. Enter a token, or remove it.")
            raise ValidationError({"token": elsewhere if new.git_url != old.git_url else by_another})
    if minutes is not None:
        mirror.minutes = _checked_minutes(minutes)
        mirror.due_at = (mirror.checked_at or timezone.now()) + timedelta(minutes=minutes)
    if new != old:
        _aim(mirror, new, actor)
    return _save(mirror, actor, "changed", check=new != old)


@transaction.atomic
def set_paused(mirror: Mirror, paused: bool, *, actor: User) -> Mirror:
    """Whoever resumes one that has lost its keeper takes it over."""
    mirror = _locked(mirror, actor)
    if mirror.paused == paused:
        return mirror
    mirror.paused = paused
    if not mirror.keeper:
        mirror.keeper, mirror.token, mirror.problem = actor, "", ""
    return _save(mirror, actor, "paused" if paused else "resumed")


@transaction.atomic
def check_now(mirror: Mirror, *, actor: User) -> None:
    if _locked(mirror, actor).paused:
        raise Conflict(_("This source is paused. Resume it first."))
    scheduling.start(Mirror.objects.all(), mirror.pk)


@transaction.atomic
def remove(mirror: Mirror, *, actor: User) -> None:
    """The team keeps its skills and proposals."""
    mirror = _locked(mirror, actor)
    mirror.deleted_at = timezone.now()
    _save(mirror, actor, "unfollowed")


@transaction.atomic
def restore(mirror: Mirror, *, actor: User) -> Mirror:
    mirror = _locked(mirror, actor, removed=True)
    _require_room(mirror)
    mirror.deleted_at = None
    return _save(mirror, actor, "restored")


def _require_maintainer(team: Team, actor: User) -> None:
    if locked_role(team, actor) not in MAINTAINING:
        raise PermissionDenied(_("Only an owner or a maintainer can change what the library follows."))


def _locked(mirror: Mirror, actor: User, *, removed: bool = False) -> Mirror:
    _require_maintainer(mirror.team, actor)
    return get_object_or_404(Mirror.objects.select_for_update(), pk=mirror.pk, deleted_at__isnull=not removed)


def _save(mirror: Mirror, actor: User, deed: str, *, check: bool = True) -> Mirror:
    """With `check`, one that is running ends, and another starts unless the mirror is paused or removed."""
    mirror.save()
    audit.record(actor, f"feed.{deed}", mirror.label, team_id=mirror.team_id)
    if check:
        Mirror.objects.filter(pk=mirror.pk).update(**IDLE)
        scheduling.start(Mirror.objects.all(), mirror.pk)
        mirror.refresh_from_db()
    return mirror


def _aim(mirror: Mirror, place: Place, actor: User) -> None:
    mirror.kind = mirror.kind if place.url == mirror.address else ""
    mirror.address, mirror.token, mirror.ref, mirror.folder = place.url, place.token, place.ref, place.folder
    mirror.keeper, mirror.bookmark, mirror.problem = actor, "", ""
    mirror.label = place.label(is_git=mirror.kind == "git" or place.is_surely_git)
    _require_room(mirror)


def _require_room(mirror: Mirror) -> None:
    others = mirror.team.mirrors.filter(deleted_at=None).exclude(pk=mirror.pk)
    if others.count() >= MAX_MIRRORS:
        raise ValidationError(_("A team can follow %(limit)s sources. Remove one first.") % {"limit": MAX_MIRRORS})
    if _identity(mirror) in map(_identity, others):
        raise ValidationError({"address": _("The team follows this source already.")})


def _identity(mirror: Mirror) -> str:
    return Place(mirror.address, "", mirror.ref, mirror.folder).label(is_git=True)


def _place(address: str, token: str, ref: str, folder: str) -> Place:
    url, token = parted(address, token.strip()) if len(address) <= MAX_ADDRESS else ("", "")
    if not url or INVISIBLE.search(url) or "%00" in url:
        raise ValidationError(
            {"address": _("That is not a web address. Paste one such as https://github.com/acme/skills.")}
        )
    if not re.fullmatch(r"[ -~]{0,4000}", token):
        raise ValidationError({"token": _("The token holds a line break or a character that none has. Copy it again.")})
    ref = re.sub(r"^refs/(heads|tags)/", "", ref.strip())
    folder = "/".join(step for step in re.split(r"[/\\]", folder.strip()) if step not in ("", "."))
    for field, name, text in (("ref", _("The branch or tag"), ref), ("folder", _("The folder"), folder)):
        if fault := _fault(text):
            raise ValidationError({field: fault % {"field": name, "limit": MAX_NAME}})
    place = Place(url, token, ref, folder)
    parts = urlsplit(place.git_url)
    is_internal = is_internal_host(parts.hostname or "", parts.port or 80, settings.INTERNAL_HOSTS)
    if token and parts.scheme == "http" and not is_internal:
        raise ValidationError({"address": _("Over http:// anyone on the way could read the token. Use https://.")})
    return place


def _fault(name: str) -> str:
    if len(name) > MAX_NAME:
        return _("%(field)s has more than %(limit)s characters.")
    if INVISIBLE.search(name) or "\n" in name:
        return _("%(field)s has an invisible character. Type it anew.")
    if ".." in name.split("/"):
        return _('%(field)s has ".." in it. Write it from the top of the repository.')
    return ""


def _checked_minutes(minutes: int) -> int:
    if minutes not in Mirror.Every.values:
        raise ValidationError({"minutes": _("A source is checked every 15, 60 or 1440 minutes.")})
    return minutes
