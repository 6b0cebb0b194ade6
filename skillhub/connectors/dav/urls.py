from django.urls import path

from skillhub.connectors.dav import views

app_name = "dav"
urlpatterns = [
    path("connections/dav/choose", views.choose, name="choose"),
    path("connections/dav/connect", views.connect, name="connect"),
    path("connections/dav/disconnect", views.disconnect, name="disconnect"),
    path("connections/dav/reconnect", views.reconnect, name="reconnect"),
]
