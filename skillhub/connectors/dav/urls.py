from django.urls import path

from skillhub.connectors.dav import views

app_name = "dav"
urlpatterns = [
    path("connections/dav/reconnect", views.reconnect, name="reconnect"),
]
