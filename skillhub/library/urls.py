from django.urls import path

from skillhub.library import routing_views, views

app_name = "library"
urlpatterns = [
    path("skills", views.skill_list, name="list"),
    path("skills/routing", routing_views.page, name="routing"),
    path("skills/routing/status", routing_views.status, name="routing-status"),
    path("skills/routing/try", routing_views.try_message, name="try-message"),
    path("skills/routing/examples/<int:example_id>/remove", routing_views.remove_example, name="remove-example"),
    path("skills/routing/examples/<int:example_id>/restore", routing_views.restore_example, name="restore-example"),
    path("skills/<int:skill_id>/enabled", views.switch, name="switch"),
    path("skills/<int:skill_id>/delete", views.delete, name="delete"),
    path("skills/<int:skill_id>/restore", views.restore, name="restore"),
]
