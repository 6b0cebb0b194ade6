"""Puts skills in a team's library, inside this process."""

from skillhub.accounts.models import User
from skillhub.library.models import Skill
from skillhub.sharing import access, proposals, reviewing


def publish(team, text, actor, files=None):
    """The team's skill, approved. A second call with that name makes its next version.

    Tool names mean what they did in the last version, or else the actor's own tools.
    """
    proposal = proposals.propose_content(team, text, files or {}, actor=actor)
    if not proposal.published:
        reviewing.approve(proposal, actor=User.objects.get(pk=min(access.reviewer_ids(proposal))))
    return Skill.objects.get(pk=proposal.skill_id)
