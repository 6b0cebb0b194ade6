from django.urls import path

from skillhub.tools.sandbox import views

app_name = "sandbox"
urlpatterns = [
    path("tools/shell/new", views.edit, name="new"),
    path("tools/shell/test", views.test, name="test"),
    path("tools/shell/<int:shell_tool_id>", views.edit, name="edit"),
    path("tools/shell/<int:shell_tool_id>/delete", views.delete, name="delete"),
    path("tools/shell/<int:shell_tool_id>/restore", views.restore, name="restore"),
]
