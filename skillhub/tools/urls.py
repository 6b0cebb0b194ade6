from django.urls import path

from skillhub.tools import overview, views

app_name = "tools"
urlpatterns = [
    path("tools", overview.tool_list, name="list"),
    path("tools/new", views.edit, name="new"),
    path("tools/<int:tool_id>", views.edit, name="edit"),
    path("tools/<int:tool_id>/delete", views.delete, name="delete"),
    path("tools/<int:tool_id>/restore", views.restore, name="restore"),
]
