from skillhub.accounts.models import User
from skillhub.teams import actions, blocks, invitations


def ids(user):
    team = user.memberships.earliest("pk").team
    member = User.objects.create(email=f"member-of-{team.pk}@example.com")
    actions.join(team, member, "member", accepted=True)
    invitation, token = invitations.create(team, actor=user)
    return {
        "member_id": member.pk,
        "invitation_id": invitation.pk,
        "invitation_token": token,
        "block_id": blocks.block(team, "host", "blocked.example", actor=user)[0].pk,
        "notification_id": user.notifications.create(text="Hello.", path="/teams").pk,
    }
