from importlib import import_module

from django.apps import AppConfig


class ChatConfig(AppConfig):
    name = "skillhub.chat"

    def ready(self) -> None:
        import_module("skillhub.chat.signals")
