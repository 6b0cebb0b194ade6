from django.urls import include, path

from skillhub.api import urls as api
from skillhub.server.failures import server_error
from skillhub.server.health import healthz

APPS = """
    accounts teams connectors connectors.dav files tools tools.mcp tools.sandbox tools.shared library chat studio
    transfer sharing agents activity feeds manage mirrors monitoring people signin webapp
    personal personal.contacts personal.events personal.health personal.reminders evals shortcuts navigation
"""
handler500 = server_error
urlpatterns = [
    path("healthz", healthz),
    path("api/v1/", include(api)),
    *(path("", include(f"skillhub.{app}.urls")) for app in APPS.split()),
]
