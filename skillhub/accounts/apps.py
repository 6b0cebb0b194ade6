from django.apps import AppConfig
from django.utils.translation import gettext

from skillhub.core import words


class AccountsConfig(AppConfig):
    name = "skillhub.accounts"

    def ready(self) -> None:
        words.translate_with(gettext)
