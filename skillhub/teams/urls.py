from django.urls import path

from skillhub.teams.views import blocks, invitations, members, notifications, teams

app_name = "teams"
urlpatterns = [
    path("teams", teams.team_list, name="list"),
    path("teams/newcomers", invitations.switch_newcomers, name="newcomers"),
    path("teams/<int:team_id>", members.member_list, name="members"),
    path("teams/<int:team_id>/accept", members.accept, name="accept"),
    path("teams/<int:team_id>/leave", members.leave, name="leave"),
    path("teams/<int:team_id>/members/<int:member_id>/role", members.change_role, name="role"),
    path("teams/<int:team_id>/members/<int:member_id>/remove", members.remove, name="remove"),
    path("teams/<int:team_id>/settings", teams.settings, name="settings"),
    path("teams/<int:team_id>/delete", teams.delete, name="delete"),
    path("teams/<int:team_id>/blocks", blocks.block_list, name="blocks"),
    path("teams/<int:team_id>/blocks/<int:block_id>/remove", blocks.unblock, name="unblock"),
    path("teams/<int:team_id>/invitations", invitations.invitation_list, name="invitations"),
    path("teams/<int:team_id>/invitations/<int:invitation_id>/revoke", invitations.revoke, name="revoke"),
    path("invitations/<str:invitation_token>", invitations.invitation, name="invitation"),
    path("notifications", notifications.notification_list, name="notifications"),
    path("notifications/read", notifications.mark_all_read, name="mark-all-read"),
    path("notifications/<int:notification_id>", notifications.follow, name="notification"),
]
