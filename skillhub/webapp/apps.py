from importlib import import_module

from django.apps import AppConfig


class WebAppConfig(AppConfig):
    name = "skillhub.webapp"

    def ready(self) -> None:
        import_module("skillhub.webapp.receivers")
