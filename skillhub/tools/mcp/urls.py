from django.urls import path

from skillhub.tools.mcp import views

app_name = "mcp"
urlpatterns = [
    path("tools/mcp/new", views.edit, name="new"),
    path("tools/mcp/callback/<slug:issuer_hash>", views.callback, name="callback"),
    path("tools/mcp/tools/<int:remote_tool_id>", views.switch, name="switch"),
    path("tools/mcp/<int:server_id>", views.show, name="server"),
    path("tools/mcp/<int:server_id>/edit", views.edit, name="edit"),
    path("tools/mcp/<int:server_id>/fix", views.fix, name="fix"),
    path("tools/mcp/<int:server_id>/delete", views.delete, name="delete"),
    path("tools/mcp/<int:server_id>/restore", views.restore, name="restore"),
    path("tools/mcp/<int:server_id>/refresh", views.refresh, name="refresh"),
    path("tools/mcp/<int:server_id>/accept", views.accept, name="accept"),
    path("tools/mcp/<int:server_id>/sign-in", views.sign_in, name="sign-in"),
    path("tools/mcp/<int:server_id>/sign-out", views.sign_out, name="sign-out"),
]
