from django.urls import include, path

from skillhub.api import urls as api
from skillhub.server.health import healthz

urlpatterns = [
    path("healthz", healthz),
    path("api/v1/", include(api)),
    *(
        path("", include(f"skillhub.{app}.urls"))
        for app in ("accounts", "chat", "library", "tools", "manage", "studio", "transfer")
    ),
]
