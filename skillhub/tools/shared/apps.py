from importlib import import_module

from django.apps import AppConfig


class SharedConfig(AppConfig):
    name = "skillhub.tools.shared"

    def ready(self) -> None:
        import_module("skillhub.tools.shared.signals")
