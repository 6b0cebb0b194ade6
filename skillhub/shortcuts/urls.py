from django.urls import path

from skillhub.shortcuts import views

app_name = "shortcuts"
urlpatterns = [
    path("shortcuts", views.shortcut_list, name="list"),
    path("shortcuts/new", views.edit, name="new"),
    path("shortcuts/<uuid:shortcut_id>", views.show, name="show"),
    path("shortcuts/<uuid:shortcut_id>/edit", views.edit, name="edit"),
    path("shortcuts/<uuid:shortcut_id>/run", views.run, name="run"),
    path("shortcuts/<uuid:shortcut_id>/pause", views.pause, {"paused": True}, name="pause"),
    path("shortcuts/<uuid:shortcut_id>/resume", views.pause, {"paused": False}, name="resume"),
    path("shortcuts/<uuid:shortcut_id>/delete", views.delete, name="delete"),
    path("shortcuts/<uuid:shortcut_id>/restore", views.restore, name="restore"),
]
