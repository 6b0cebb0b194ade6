from importlib import import_module

from django.apps import AppConfig


class SignInConfig(AppConfig):
    name = "skillhub.signin"

    def ready(self) -> None:
        import_module("skillhub.signin.receivers")
