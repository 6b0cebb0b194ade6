"""Makes a new version of a team's skill, and moves its followers. Checks no permission."""

from functools import partial

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.accounts.notifications import Words, notify
from skillhub.library import search
from skillhub.library.models import Skill, SkillVersion, Subscription
from skillhub.library.routing import restamp
from skillhub.sharing import catalogue, powers, screening
from skillhub.sharing.content import Content, content_of
from skillhub.sharing.models import Listing, Proposal


def locked(skill_id: int) -> Skill:
    """Whatever changes a team's skill, its proposals or its followers takes this lock first."""
    return Skill.objects.select_for_update(no_key=True).get(pk=skill_id)


def path_of(skill: Skill) -> str:
    return f"/library/{skill.pk}"


def tell_users(subscriptions: QuerySet[Subscription], skill: Skill, text: Words) -> None:
    """Except those who have switched it off."""
    members = subscriptions.filter(declined=False, user__memberships__team=skill.team_id)
    notify(members.values_list("user", flat=True), text, path_of(skill))


def publish(skill: Skill, source: SkillVersion, *, author: User | None, note: str) -> SkillVersion:
    """`skill` is `locked`, and `source` is a proposal's content or an earlier version. Its /name never changes."""
    screening.require_free_name(skill.team_id, skill, source.facts["name"], of_agent=skill.is_agent)
    same = {column: getattr(source, column) for column in ("text", "manifest", "bindings", "facts")}
    number = skill.current.number + 1 if skill.current else 1
    version = SkillVersion.objects.create(skill=skill, number=number, author=author, note=note[:200], **same)
    skill.describe(version.facts | {"current": version, "bindings": version.bindings})
    skill.save()
    content = content_of(version)
    search.index_skill(skill, content.file.instructions)
    latest = {"kind": "agent" if skill.is_agent else content.tools.kind, "published_at": timezone.now()}
    listing, is_new = Listing.objects.update_or_create(latest, latest | {"author": author}, skill=skill)
    if is_new and author and author.memberships.filter(team=skill.team_id).exists():
        listing.editors.add(author)
    _move_followers(skill, content)
    for proposal in skill.proposals.filter(state=Proposal.State.OPEN).select_related("content"):
        # Who may review it depends on this, so it must never be that against an older version.
        Proposal.objects.filter(pk=proposal.pk).update(gains=powers.on_record(content, content_of(proposal.content)))
    catalogue.changed(skill.team_id, [skill.pk])
    return version


def _move_followers(skill: Skill, content: Content) -> None:
    """Each is compared with the version that they have, so power is gained neither in steps nor by a roll back."""
    behind = Subscription.objects.filter(skill=skill, follows=True).exclude(version=skill.version)
    for held in SkillVersion.objects.filter(pk__in=behind.values("version")):
        holders = behind.filter(version=held)
        if not powers.gained(before := content_of(held), content):
            moved = list(holders.values_list("user", flat=True))
            holders.update(version=skill.version)
            restamp(moved)
        elif not skill.withdrawn:
            tell_users(holders, skill, partial(_update_waits, held.facts.get("name", skill.slug), before, content))


def _update_waits(name: str, before: Content, after: Content) -> str:
    gains = powers.in_a_row(powers.gained(before, after))
    return _("An update to %(name)s waits for you to accept it. It %(gains)s.") % {"name": name, "gains": gains}
