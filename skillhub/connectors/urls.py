from django.urls import path

from skillhub.connectors.oauth import views
from skillhub.connectors.oauth.providers import PROVIDERS

app_name = "connectors"
urlpatterns = [
    path("connections", views.connections, name="list"),
    *(
        path(provider.path(view.__name__).removeprefix("/"), view, {"provider": provider})
        for provider in PROVIDERS.values()
        for view in (views.connect, views.callback, views.disconnect, views.setup)
    ),
]
