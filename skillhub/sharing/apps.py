from importlib import import_module

from django.apps import AppConfig


class SharingConfig(AppConfig):
    name = "skillhub.sharing"

    def ready(self) -> None:
        import_module("skillhub.sharing.signals")
