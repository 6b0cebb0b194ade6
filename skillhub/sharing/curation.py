"""Looking after a team's skill. Its editors may do what gives nobody more power; the rest needs a maintainer."""

from collections.abc import Collection, Iterable
from datetime import timedelta
from itertools import groupby
from operator import itemgetter

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from skillhub.accounts.models import User
from skillhub.accounts.notifications import Words, notify, worded
from skillhub.audit import log as audit
from skillhub.audit.models import SkillUse
from skillhub.core.errors import Conflict
from skillhub.core.text import storable, storable_line
from skillhub.library.models import Enabled, Skill, SkillVersion, Subscription
from skillhub.library.routing import restamp
from skillhub.library.subscriptions import subscribe
from skillhub.sharing import access, catalogue, powers
from skillhub.sharing.content import content_of
from skillhub.sharing.following import require_version_of
from skillhub.sharing.models import Listing, Tag
from skillhub.sharing.publishing import locked, path_of, publish, tell_users
from skillhub.skillformat import slugify
from skillhub.skillformat.problems import quoted
from skillhub.teams.access import maintains
from skillhub.teams.models import Membership

MAX_REASON, MAX_TAGS, MAX_TAG_LENGTH = 300, 12, 40
USES_COUNTED = timedelta(days=30)


@transaction.atomic
def deprecate(skill: Skill, reason: str, *, actor: User) -> None:
    """It goes on working, and its users are told why to move off it. An empty reason takes that back."""
    skill, reason = _to_edit(skill, actor), storable_line(reason)
    if len(reason) > MAX_REASON:
        raise ValidationError(
            gettext("The reason has %(count)s characters. Shorten it to %(limit)s.")
            % {"count": f"{len(reason):,}", "limit": MAX_REASON}
        )
    if _change(skill, actor, "skill.deprecated" if reason else "skill.undeprecated", deprecation=reason) and reason:
        _tell_users(skill, actor, gettext_noop("%(name)s is deprecated: %(reason)s"), reason=reason)


@transaction.atomic
def withdraw(skill: Skill, *, actor: User) -> None:
    """Nobody can use any version of it, here or through a feed, until it is reinstated. Forks stay."""
    skill = _to_edit(skill, actor)
    if _change(skill, actor, "skill.withdrawn", withdrawn=True):
        _show_everywhere(skill)
        _tell_users(skill, actor, gettext_noop("%(name)s was withdrawn from %(team)s, and no longer runs."))


@transaction.atomic
def reinstate(skill: Skill, *, actor: User) -> None:
    """Everyone has it as they had it before."""
    skill = _to_maintain(skill, actor, gettext("Only the team's owners and maintainers can reinstate a skill."))
    if _change(skill, actor, "skill.reinstated", withdrawn=False):
        _show_everywhere(skill)
        _tell_users(skill, actor, gettext_noop("%(name)s is back in %(team)s."))


@transaction.atomic
def roll_back(skill: Skill, version: SkillVersion, *, actor: User) -> SkillVersion:
    """Publishes an earlier version again, as a new one. Followers must accept what it gains, as with any other."""
    skill = _to_edit(skill, actor)
    require_version_of(skill, version)
    if content_of(version).is_that_of(skill.version):
        raise Conflict(
            gettext("The newest version is already the same as version %(number)s.") % {"number": version.number}
        )
    if powers.gains(skill.version, version):
        _to_maintain(
            skill,
            actor,
            gettext("Only the team's owners and maintainers can roll back to a version that has more power."),
        )
    published = publish(
        skill, version, author=actor, note=gettext("Rolled back to version %(number)s") % {"number": version.number}
    )
    audit.record(actor, "skill.rolled_back", f"{skill.name}, to version {version.number}", version=published)
    return published


@transaction.atomic
def recommend(skill: Skill, recommended: bool = True, *, actor: User) -> None:
    """Switches it on for those who have accepted the team, now or later, unless they have switched it off.

    Nobody's version changes by this, and taking it back switches nothing off.
    """
    skill = _to_maintain(skill, actor, gettext("Only the team's owners and maintainers can recommend a skill."))
    if recommended and skill.withdrawn:
        raise Conflict(gettext("%(name)s is withdrawn. Reinstate it first.") % {"name": skill.name})
    action = "skill.recommended" if recommended else "skill.unrecommended"
    if _change(skill, actor, action, recommended=recommended) and recommended:
        members = Membership.objects.filter(team=skill.team_id, accepted=True).values_list("user", flat=True)
        newly = switch_on(list(members), Skill.objects.filter(pk=skill.pk))
        news = gettext_noop("%(team)s recommends %(name)s, so it is on for you.")
        notify(newly - {actor.pk}, _words(news, skill), path_of(skill))
    catalogue.changed(skill.team_id, [skill.pk])


def switch_on(user_ids: Collection[int], skills: QuerySet[Skill]) -> set[int]:
    """Returns those for whom anything changed."""
    chosen = list(skills.only("team", "current", "slug"))
    subscribe(user_ids, chosen)
    these = {"user__in": user_ids, "skill__in": skills}
    willing = Subscription.objects.filter(**these, declined=False).values_list("user", "skill")
    new = set(willing) - set(Enabled.objects.filter(**these).values_list("user", "skill"))
    Enabled.objects.bulk_create([Enabled(user_id=user, skill_id=pk) for user, pk in new], ignore_conflicts=True)
    restamp(changed := {user for user, _ in new})
    return changed


@transaction.atomic
def set_tags(skill: Skill, names: Iterable[str], *, actor: User) -> list[str]:
    """Each is spelled as a /name is, so that "Sales Ops" and "sales-ops" are one tag. Blank ones are left out."""
    skill, tags = _to_edit(skill, actor), set()
    for name in filter(str.strip, names):
        if not 0 < len(tag := slugify(name)) <= MAX_TAG_LENGTH:
            raise ValidationError(
                gettext("The tag %(name)s needs 1 to %(limit)s letters or digits.")
                % {"name": quoted(storable(name)), "limit": MAX_TAG_LENGTH}
            )
        tags.add(tag)
        if len(tags) > MAX_TAGS:
            raise ValidationError(gettext("A skill can have %(limit)s tags at most.") % {"limit": MAX_TAGS})
    old = Tag.objects.filter(listing=skill.pk)
    if tags != set(old.values_list("name", flat=True)):
        old.delete()
        Tag.objects.bulk_create(Tag(listing_id=skill.pk, name=tag) for tag in tags)
        catalogue.changed(skill.team_id, [skill.pk])
        audit.record(actor, "skill.tagged", skill.name, version=skill.version)
    return sorted(tags)


@transaction.atomic
def set_editors(skill: Skill, users: Iterable[User], *, actor: User) -> None:
    """Not an editor's to do: they could choose who reviews them."""
    skill, wanted = (
        _to_maintain(skill, actor, gettext("Only the team's owners and maintainers can choose a skill's editors.")),
        {user.pk for user in users},
    )
    if Membership.objects.filter(team=skill.team_id, user__in=wanted).count() != len(wanted):
        raise ValidationError(gettext("Only members of %(team)s can be editors.") % {"team": skill.team})
    editors = skill.listing.editors
    if wanted != (before := set(editors.values_list("pk", flat=True))):
        editors.set(wanted)
        audit.record(actor, "skill.editors_changed", skill.name, version=skill.version)
        news = gettext_noop("%(actor)s made you an editor of %(name)s.")
        notify(wanted - before - {actor.pk}, _words(news, skill, actor=actor), path_of(skill))


def count_uses() -> None:
    """Refreshes `Listing.uses`. Call it now and then."""
    recent = SkillUse.objects.filter(skill_id=OuterRef("pk"), day__gt=timezone.now().date() - USES_COUNTED)
    total = Coalesce(Subquery(recent.values("skill_id").annotate(total=Sum("uses")).values("total")), 0)
    stale = Listing.objects.exclude(uses=total)
    for team_id, rows in groupby(sorted(stale.values_list("skill__team", "pk")), itemgetter(0)):
        ids = [pk for _, pk in rows]
        with transaction.atomic():
            Listing.objects.filter(pk__in=ids).update(uses=total)
            catalogue.changed(team_id, ids)


def _to_edit(skill: Skill, actor: User) -> Skill:
    skill = locked(skill.pk)
    if not (skill.current_id and access.may_edit(skill, actor)):
        raise PermissionDenied(
            gettext("Only a published skill's editors, and its team's owners and maintainers, can do this.")
        )
    return skill


def _to_maintain(skill: Skill, actor: User, refusal: str) -> Skill:
    skill = locked(skill.pk)
    if not (skill.current_id and maintains(skill.team_id or 0, actor)):
        raise PermissionDenied(refusal)
    return skill


def _change(skill: Skill, actor: User, action: str, **columns: object) -> bool:
    if changed := Skill.objects.filter(pk=skill.pk).exclude(**columns).update(**columns):
        audit.record(actor, action, skill.name, version=skill.version)
    return bool(changed)


def _show_everywhere(skill: Skill) -> None:
    restamp(skill.switches.values_list("user", flat=True))
    catalogue.changed(skill.team_id, [skill.pk])


def _words(news: str, skill: Skill, **facts: object) -> Words:
    return worded(news, name=skill.name, team=skill.team, **facts)


def _tell_users(skill: Skill, actor: User, news: str, **facts: object) -> None:
    tell_users(skill.subscriptions.exclude(user=actor), skill, _words(news, skill, **facts))
