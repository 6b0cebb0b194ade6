from django.urls import path

from skillhub.tools import overview, views
from skillhub.tools.openapi import views as openapi

app_name = "tools"
urlpatterns = [
    path("tools", overview.tool_list, name="list"),
    path("tools/new", views.edit, name="new"),
    path("tools/<int:tool_id>", views.edit, name="edit"),
    path("tools/new/test", views.try_out, name="test-new"),
    path("tools/<int:tool_id>/test", views.try_out, name="test"),
    path("tools/<int:tool_id>/delete", views.delete, name="delete"),
    path("tools/<int:tool_id>/restore", views.restore, name="restore"),
    path("tools/openapi", openapi.start, name="openapi"),
    path("tools/openapi/upload", openapi.read, name="openapi-read"),
    path("tools/openapi/<int:api_document_id>", openapi.preview, name="openapi-preview"),
    path("tools/openapi/<int:api_document_id>/import", openapi.take, name="openapi-import"),
    path("tools/openapi/<int:api_document_id>/undo", openapi.undo, name="openapi-undo"),
]
