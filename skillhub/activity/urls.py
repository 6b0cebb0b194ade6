from django.urls import path

from skillhub.activity import views

app_name = "activity"
urlpatterns = [
    path("audit", views.own, name="own"),
    path("teams/<int:team_id>/audit", views.of_team, name="team"),
    path("admin/audit", views.everything, name="all"),
]
