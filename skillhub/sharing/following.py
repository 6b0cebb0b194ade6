"""A member's use of a team's skill: which version they run, and their own fork of it."""

from dataclasses import dataclass

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils.translation import gettext

from skillhub.accounts.models import User
from skillhub.audit import log as audit
from skillhub.core.errors import Conflict
from skillhub.library import actions as library
from skillhub.library import drafts
from skillhub.library.files import StoredFiles
from skillhub.library.models import Draft, Skill, SkillVersion, Subscription
from skillhub.library.routing import restamp
from skillhub.library.subscriptions import as_used, subscribe_to_skills_of
from skillhub.sharing import access, merging, powers
from skillhub.sharing.publishing import locked


@dataclass(frozen=True)
class Update:
    """The team's skill, the version of it that someone has, and the newest."""

    skill: Skill
    held: SkillVersion
    newest: SkillVersion
    gains: list[str]

    @property
    def is_behind(self) -> bool:
        return self.held != self.newest


def subscription_of(skill: Skill, user: User) -> Subscription | None:
    return Subscription.objects.filter(skill=skill, user=user).select_related("version").first()


def update_for(skill: Skill, user: User) -> Update | None:
    """None unless the user runs an older version."""
    held = subscription_of(skill, user)
    return _update(skill, held.version) if held and held.version_id != skill.current_id else None


def _update(skill: Skill, held: SkillVersion) -> Update:
    return Update(skill, held, skill.version, powers.gains(held, skill.version))


@transaction.atomic
def follow(skill: Skill, *, actor: User) -> Subscription:
    """Take each new version that gains no power over the one held, starting with the newest. Switches nothing on."""
    skill = _live(skill, actor)
    update = update_for(skill, actor)
    version = update.held if update and update.gains else skill.version
    return _hold(skill, version, actor, "skill.followed", follows=True)


@transaction.atomic
def pin(skill: Skill, version: SkillVersion, *, actor: User) -> Subscription:
    """Run this very version, whatever comes after it."""
    require_version_of(skill, version)
    return _hold(_live(skill, actor), version, actor, "skill.pinned", follows=False)


@transaction.atomic
def accept_update(skill: Skill, version: SkillVersion, *, actor: User) -> Subscription:
    """`version` is the one whose gains the user was shown. Anything newer that gains more waits again."""
    skill = _live(skill, actor)
    require_version_of(skill, version)
    held = subscription_of(skill, actor)
    if held and held.version.number > version.number:
        raise Conflict(
            gettext("You already run version %(number)s. To go back, pin the version that you want.")
            % {"number": held.version.number}
        )
    accepted = _hold(skill, version, actor, "skill.accepted", follows=not held or held.follows)
    if accepted.follows and version != skill.version and not powers.gains(version, skill.version):
        return _hold(skill, skill.version, actor, "skill.followed", follows=True)
    return accepted


def _live(skill: Skill, actor: User) -> Skill:
    _require_live(skill := locked(skill.pk), actor)
    return skill


def _require_live(skill: Skill, actor: User) -> None:
    if not access.library_skills(actor).filter(pk=skill.pk).exists():
        raise PermissionDenied(gettext("This skill is not in the library of a team of yours."))
    if skill.withdrawn:
        raise Conflict(gettext("%(name)s has been withdrawn.") % {"name": skill.name})


def _hold(skill: Skill, version: SkillVersion, actor: User, action: str, *, follows: bool) -> Subscription:
    held, _ = Subscription.objects.update_or_create({"version": version, "follows": follows}, user=actor, skill=skill)
    if skill.is_agent:
        subscribe_to_skills_of([actor.pk], version)
    restamp([actor.pk])
    audit.record(actor, action, skill.name, version=version)
    return held


def require_version_of(skill: Skill, version: SkillVersion) -> None:
    if version.skill_id != skill.pk or not version.number:
        raise ValidationError(gettext("That is not a published version of %(name)s.") % {"name": skill.name})


@transaction.atomic
def fork(skill: Skill, *, actor: User) -> Skill:
    """A copy of the version that the user runs, as their own. It takes the place of the team's for them.

    It keeps the team's tools for as long as they are a member.
    """
    (used,) = as_used([_live(skill, actor)], actor)
    version = used.version
    copy = library.create_skill(
        version.text,
        files=StoredFiles(version),
        actor=actor,
        enabled=used.switches.filter(user=actor).exists(),
        fallback_name=used.name,
        slug=used.slug,
        note=gettext("Forked from version %(number)s in %(team)s") % {"number": version.number, "team": used.team},
        upstream=version,
    )
    if copy.is_agent:
        subscribe_to_skills_of([actor.pk], version)
    audit.record(actor, "skill.forked", used.name, version=version)
    return copy


def upstream_of(skill: Skill, user: User | None = None) -> Update | None:
    """For a user's own skill: what it was forked from or published as. None once they have left that team."""
    held, owner = skill.upstream, user or skill.owner
    theirs = access.library_skills(owner).filter(pk=held.skill_id).first() if held and owner else None
    return _update(theirs, held) if held and theirs else None


@transaction.atomic
def take_upstream(skill: Skill, version: SkillVersion, *, actor: User) -> Draft | None:
    """Merges the team's `version`, the one that the user was shown, into their fork as a new version.

    Where both changed the same lines nothing is saved: the result is a draft with both sides, for the editor.
    """
    skill = locked(skill.pk)
    left = merge_upstream(skill, version, actor=actor)
    return drafts.start_merge(skill, left.text, left.files, upstream=version) if left else None


@transaction.atomic
def merge_upstream(skill: Skill, version: SkillVersion, *, actor: User) -> merging.Merged | None:
    """As `take_upstream`, but it only returns what is left to settle."""
    skill = locked(skill.pk)
    if skill.owner_id != actor.pk or not (base := skill.upstream):
        raise PermissionDenied(gettext("Only a fork of your own can take changes from upstream."))
    _require_live(base.skill, actor)
    require_version_of(base.skill, version)
    if version.number <= base.number:
        raise Conflict(
            gettext("Your skill already has the changes of version %(number)s.") % {"number": version.number}
        )
    merged = merging.merge_versions(base, skill.version, version)
    if merged.conflicts:
        return merged
    note = gettext("Took version %(number)s from %(team)s") % {"number": version.number, "team": base.skill.team}
    try:
        library.change_skill(skill, merged.text, actor=actor, note=note, files=merged.files, upstream=version)
    except ValidationError:  # Each side is sound, but not both together.
        return merged
    if skill.is_agent:
        subscribe_to_skills_of([actor.pk], version)
    return None
