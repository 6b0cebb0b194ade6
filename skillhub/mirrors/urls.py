from django.urls import path

from skillhub.mirrors import views

app_name = "mirrors"
urlpatterns = [
    path("teams/<int:team_id>/mirrors", views.sources, name="list"),
    path("mirrors/<int:mirror_id>", views.source, name="source"),
    path("mirrors/<int:mirror_id>/progress", views.progress, name="progress"),
    path("mirrors/<int:mirror_id>/check", views.check, name="check"),
    path("mirrors/<int:mirror_id>/pause", views.pause, {"paused": True}, name="pause"),
    path("mirrors/<int:mirror_id>/resume", views.pause, {"paused": False}, name="resume"),
    path("mirrors/<int:mirror_id>/remove", views.remove, name="remove"),
    path("mirrors/<int:mirror_id>/restore", views.restore, name="restore"),
]
