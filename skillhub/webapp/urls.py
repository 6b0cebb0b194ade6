from django.urls import path

from skillhub.webapp.views import installing, notices, sharing

app_name = "webapp"
urlpatterns = [
    path("manifest.webmanifest", installing.manifest, name="manifest"),
    path("service-worker.js", installing.service_worker, name="service-worker"),
    path("offline", installing.offline, name="offline"),
    path("share/upload", sharing.share, name="share"),
    path("notifications/news", notices.news, name="news"),
    path("notifications/devices", notices.device_list, name="devices"),
    path("notifications/devices/new", notices.subscribe, name="subscribe"),
    path("notifications/devices/<int:device_id>/remove", notices.remove, name="remove"),
    path("notifications/test", notices.try_out, name="test"),
]
