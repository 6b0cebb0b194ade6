"""For each line of input, prints a new user's token and an id of every kind that is theirs."""

import json
import sys
import uuid

import django

django.setup()

from django.db import connection, transaction  # noqa: E402

from skillhub.accounts import actions  # noqa: E402
from skillhub.accounts.models import User  # noqa: E402
from skillhub.evals.models import Run  # noqa: E402
from skillhub.metering.models import Limit  # noqa: E402
from skillhub.mirrors.models import Mirror  # noqa: E402
from skillhub.transfer.models import Import  # noqa: E402
from tests.apps.conftest import waiting_call  # noqa: E402
from tests.apps.test_routes import people_and_ids  # noqa: E402


def join(name, is_admin=False):
    user = actions.save_new_user(User(email=f"{name}-{uuid.uuid4().hex[:8]}@example.com", is_admin=is_admin))
    user.token = actions.create_token(user)
    return user


for _ in sys.stdin:
    with transaction.atomic():  # Or the instance could take up the chat's turn.
        Limit.objects.all().delete()  # A request may have left everyone without tokens.
        ada = join("ada", is_admin=True)
        people, ids = people_and_ids(waiting_call(ada), join)
        # These are only outlines, which a worker must not take up.
        Import.objects.filter(owner=ada).update(state="ready")
        Run.objects.filter(owner=ada).update(state="done")
        ada.devices.all().delete()
        Mirror.objects.filter(keeper=ada).update(address="https://git.example/skills.git")
    tokens = {"owner": ada.token, "reviewer": people["maintainer"].token}
    print(json.dumps({"ids": ids, "tokens": tokens, "email": people["another user"].email}, default=str), flush=True)
    connection.close()
