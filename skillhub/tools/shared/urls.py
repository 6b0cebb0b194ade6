from django.urls import path

from skillhub.tools.shared import views

app_name = "shared"
urlpatterns = [
    path("tools/shared/<int:shared_tool_id>", views.show, name="tool"),
    path("tools/shared/<int:shared_tool_id>/connect", views.connect, name="connect"),
    path("tools/shared/<int:shared_tool_id>/values", views.fill, name="fill"),
    path("tools/shared/<int:shared_tool_id>/accept", views.accept, name="accept"),
    path("teams/<int:team_id>/secrets", views.secrets, name="secrets"),
    path("teams/<int:team_id>/secrets/<slug:slot_id>", views.set_secret, name="set-secret"),
    path("teams/<int:team_id>/secrets/<slug:slot_id>/remove", views.clear_secret, name="clear-secret"),
    path("teams/<int:team_id>/secrets/<slug:slot_id>/remove-mine", views.clear_own, name="clear-own"),
]
