from django.urls import path

from skillhub.library import views

app_name = "library"
urlpatterns = [
    path("skills", views.skill_list, name="list"),
    path("skills/<int:skill_id>/enabled", views.switch, name="switch"),
    path("skills/<int:skill_id>/delete", views.delete, name="delete"),
    path("skills/<int:skill_id>/restore", views.restore, name="restore"),
]
