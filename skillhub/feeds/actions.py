import secrets
from datetime import timedelta

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.accounts.access import token_digest
from skillhub.accounts.models import User
from skillhub.accounts.notifications import notify, worded
from skillhub.audit import log
from skillhub.core.queue import enqueue_on_commit
from skillhub.core.text import storable_line
from skillhub.feeds import access, names
from skillhub.feeds.models import SECRET_PREFIX, Feed
from skillhub.teams.models import Team

MAX_FEEDS = 20  # For one person in one team.


@transaction.atomic
def create_feed(team: Team, name: str, *, actor: User) -> tuple[Feed, str]:
    """Also returns the secret, which is not kept."""
    if not (membership := team.memberships.select_for_update().filter(user=actor).first()):
        raise PermissionDenied(_("Only a team's members can make a secret for its library."))
    if membership.feeds.count() >= MAX_FEEDS:
        raise ValidationError(
            _("You have %(limit)s secrets for this team, which is the limit. Revoke one first.") % {"limit": MAX_FEEDS}
        )
    secret = SECRET_PREFIX + secrets.token_hex(24)
    feed = Feed(membership=membership, name=storable_line(name), label=names.library_label(team.name, team.pk))
    feed.digest, feed.ending = token_digest(secret), secret[-4:]
    if not 0 < len(feed.name) <= 100:
        raise ValidationError({"name": _("Give it a name of at most 100 characters, such as where it will be used.")})
    feed.save()
    log.record(actor, "feed.created", feed.name, team_id=team.pk)
    enqueue_on_commit("pack_library", team.pk)
    return feed, secret


@transaction.atomic
def revoke_feed(feed: Feed, *, actor: User) -> None:
    team, maker = feed.team, feed.membership.user_id
    if not access.visible_feeds(team, actor).contains(feed):
        raise PermissionDenied(_("Only its maker or a maintainer can revoke a secret."))
    deleted = Feed.objects.filter(pk=feed.pk).delete()[0]
    if deleted:
        log.record(actor, "feed.revoked", feed.name, team_id=team.pk)
        text = gettext_noop('%(actor)s revoked your feed "%(feed)s" of %(team)s.')
        notify({maker} - {actor.pk}, worded(text, actor=actor, feed=feed.name, team=team), f"/teams/{team.pk}/feeds")


def note_use(feed: Feed) -> None:
    """One install is thousands of requests, so this writes once a minute at most."""
    now = timezone.now()
    if not feed.last_used_at or now - feed.last_used_at > timedelta(minutes=1):
        Feed.objects.filter(pk=feed.pk).update(last_used_at=now)
