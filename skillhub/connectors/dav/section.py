"""What the Connections page shows of a DAV account."""

from typing import Any

from skillhub.accounts.models import User
from skillhub.connectors.dav.forms import ChoiceForm, LoginForm
from skillhub.connectors.dav.models import Account
from skillhub.connectors.dav.presets import PRESETS
from skillhub.connectors.dav.server import host_of


def account_of(user: User) -> Account | None:
    return Account.objects.defer("password").filter(user=user).first()


def context(user: User, after: str, form: LoginForm | None = None) -> dict[str, Any]:
    account = account_of(user)
    return {
        "account": account,
        "host": account and host_of(account.address),
        "choices": account and ChoiceForm(None, account),
        "form": form or LoginForm(None, account.preset if account else "icloud", account),
        "is_open": bool(form) or not account or account.is_refused,
        "presets": PRESETS,
        "next": after,
    }
