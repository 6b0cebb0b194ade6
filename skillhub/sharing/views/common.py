from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from skillhub.accounts.access import UserRequest
from skillhub.core.errors import Conflict
from skillhub.core.undo import refusal_shown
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


@contextmanager
def refusal_as_notice(request: HttpRequest) -> Iterator[None]:
    """For a button on a page that may be out of date."""
    try:
        with refusal_shown(request):
            yield
    except Conflict as conflict:
        messages.error(request, str(conflict))
