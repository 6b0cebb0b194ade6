from importlib import import_module

from django.apps import AppConfig


class FeedsConfig(AppConfig):
    name = "skillhub.feeds"

    def ready(self) -> None:
        import_module("skillhub.feeds.signals")
        import_module("skillhub.feeds.tasks")
