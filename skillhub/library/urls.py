from django.urls import path

from skillhub.library import views

app_name = "library"
urlpatterns = [
    path("skills", views.skill_list, name="list"),
    path("skills/new", views.edit, name="new"),
    path("skills/paste", views.edit, {"as_file": True}, name="paste"),
    path("skills/<int:skill_id>", views.edit, name="edit"),
    path("skills/<int:skill_id>/file", views.edit, {"as_file": True}, name="file"),
    path("skills/<int:skill_id>/enabled", views.switch, name="switch"),
    path("skills/<int:skill_id>/delete", views.delete, name="delete"),
    path("skills/<int:skill_id>/restore", views.restore, name="restore"),
]
