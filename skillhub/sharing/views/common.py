from django.shortcuts import get_object_or_404

from skillhub.accounts.access import UserRequest
from skillhub.library.models import Skill, SkillVersion
from skillhub.sharing import access
from skillhub.sharing.models import Proposal


def shared_skill(request: UserRequest, pk: int) -> Skill:
    skills = access.library_skills(request.user).select_related("team", "current", "listing__author")
    return get_object_or_404(skills, pk=pk)


def version_of(skill: Skill, number: int) -> SkillVersion:
    return get_object_or_404(access.versions_of(skill).select_related("author"), number=number)


def visible_proposal(request: UserRequest, pk: int) -> Proposal:
    proposals = access.visible_proposals(request.user).select_related("skill__team", "content", "proposer")
    return get_object_or_404(proposals, pk=pk)
