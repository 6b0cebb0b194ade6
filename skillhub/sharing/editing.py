"""A team's skill in the editor. The draft is its writer's alone, and leaves the editor as a proposal."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.library import drafts
from skillhub.library.access import own_drafts, own_skills
from skillhub.library.files import StoredFiles, manifest_of, store
from skillhub.library.models import Draft, Skill, SkillVersion
from skillhub.library.refusals import file_fault_refused
from skillhub.sharing import access, merging, offers, proposals
from skillhub.sharing.models import Proposal


def open_skill(skill: Skill, *, actor: User) -> Draft:
    if not access.may_edit(skill, actor):
        raise PermissionDenied(
            _("Only a skill's editors and its team's maintainers edit it. Fork it, and propose that.")
        )
    offers.refuse_agent(skill)
    return drafts.open_skill(skill, actor)


def reopen(proposal: Proposal, *, actor: User) -> Draft:
    """In the skill that it came from, if that still has the same content, so that the two do not drift apart."""
    if proposal.proposer_id != actor.pk or proposal.origin:
        raise PermissionDenied(_("Only the person who wrote a proposal can revise it."))
    offers.refuse_agent(proposal.skill)
    content = proposal.content
    source = own_skills(actor).filter(pk=proposal.source_id or 0).first()
    if source and (source.version.text, source.version.manifest) == (content.text, content.manifest):
        return drafts.open_skill(source, actor)
    begun = own_drafts(actor).filter(skill=proposal.skill, changed=True, updated_at__gt=proposal.created_at)
    return begun.order_by("-updated_at").first() or Draft.objects.create(
        owner=actor,
        skill=proposal.skill,
        based_on=proposal.base.number if proposal.base else None,
        title=proposal.name,
        changed=True,
        text=content.text,
        manifest=content.manifest,
    )


@transaction.atomic
def preview(draft: Draft) -> offers.Offer:
    offer = offers.of_content(**_parts(draft))
    transaction.set_rollback(True)
    return offer


@transaction.atomic
def propose(draft: Draft, note: str) -> Proposal:
    proposal = proposals.propose_content(**_parts(draft), note=note)
    drafts.discard(draft)
    return proposal


def catch_up(draft: Draft) -> list[str]:
    """Merges the team's newest version into the draft. Returns the paths in which both changed the same lines."""
    with drafts.editing(draft, writer="merge") as draft:
        if not (draft.skill and (newest := draft.skill.current)):
            return []
        draft.text, draft.fields = _text(draft), {}
        base = _base(draft) or SkillVersion(skill=draft.skill)
        merged = merging.merge_versions(base, draft, newest)  # type: ignore[arg-type]  # It reads a draft alike.
        draft.text, draft.manifest, draft.based_on = merged.text, manifest_of(merged.files), newest.number
        store(merged.files, draft.manifest, draft=draft)
    return merged.conflicts


def _parts(draft: Draft) -> dict[str, Any]:
    assert draft.skill
    content = {"text": _text(draft), "files": StoredFiles(draft)}
    return {**content, "team": draft.skill.team, "actor": draft.owner, "skill": draft.skill, "base": _base(draft)}


def _base(draft: Draft) -> SkillVersion | None:
    return SkillVersion.objects.filter(skill=draft.skill_id, number=draft.based_on).first() if draft.based_on else None


def _text(draft: Draft) -> str:
    with file_fault_refused():
        return drafts.text_of(draft)
