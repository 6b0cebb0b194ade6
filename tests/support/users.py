"""Users of an instance inside this process."""

from django.test import Client

from skillhub.accounts import actions
from tests.support.processes import PASSWORD


def signed_in(name, **more):
    user = actions.add_user(f"{name}@example.com", PASSWORD, **more)
    user.client = Client()
    user.client.force_login(user)
    return user
