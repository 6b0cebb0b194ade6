from importlib import import_module

from django.apps import AppConfig


class MirrorsConfig(AppConfig):
    name = "skillhub.mirrors"

    def ready(self) -> None:
        import_module("skillhub.mirrors.keepers")
