from django.urls import path

from skillhub.monitoring.views import status, usage

app_name = "monitoring"
urlpatterns = [
    path("account/usage", usage.own, name="own"),
    path("admin/usage", usage.everyone, name="everyone"),
    path("admin/usage/people/<int:person_id>", usage.person, name="person"),
    path("admin/status", status.page, name="status"),
    path("metrics", status.metrics),
]
