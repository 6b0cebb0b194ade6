from django.urls import path

from skillhub.agents import views

app_name = "agents"
urlpatterns = [
    path("agents", views.agent_list, name="list"),
    path("agents/new", views.edit, name="new"),
    path("agents/preview", views.preview, name="preview"),
    path("agents/skills", views.skills, name="skills"),
    path("agents/<int:agent_id>", views.edit, name="edit"),
    path("agents/<int:agent_id>/delete", views.delete, name="delete"),
    path("agents/<int:agent_id>/restore", views.restore, name="restore"),
]
