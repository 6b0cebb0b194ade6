from contextlib import closing

import pytest
from django.db import connection

from skillhub.connectors.models import Grant
from skillhub.connectors.oauth import endpoints
from skillhub.people import actions
from skillhub.tools.mcp.models import OAuthRecord
from tests.mcp.conftest import Member
from tests.mcp.test_sign_in import sign_in
from tests.support.mcp_server import Tracker
from tests.support.oauth import GoogleAccounts, MicrosoftAccounts, grant

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.mark.parametrize("leave", [actions.remove, lambda user, actor: actions.delete_account(user)])
def test_grants_are_withdrawn_at_the_service_outside_any_transaction(root, settings, monkeypatch, leave):
    ask, in_transaction = endpoints.ask, []
    monkeypatch.setattr(
        endpoints, "ask", lambda *given: in_transaction.append(connection.in_atomic_block) or ask(*given)
    )
    with closing(GoogleAccounts()) as google, closing(Tracker(oauth=True)) as tracker:
        settings.SERVICE_URLS, settings.INTERNAL_HOSTS = google.service_urls, [tracker.host]
        ada = sign_in(Member("ada").add(tracker.url)).user
        bearer = f"Bearer {grant(ada, google, ['email']).access_token}"
        assert google.scopes_of(bearer) is not None
        assert tracker.accounts.access
        assert not leave(ada, actor=root)
        assert (google.scopes_of(bearer), tracker.accounts.access, in_transaction) == (None, {}, [False])
    assert (Grant.objects.count(), OAuthRecord.objects.count()) == (0, 0)


def test_the_administrator_is_told_of_grants_that_a_service_may_still_hold(root, ada, settings):
    with closing(GoogleAccounts()) as google, closing(MicrosoftAccounts()) as microsoft:
        settings.SERVICE_URLS = google.service_urls | microsoft.service_urls
        grant(ada, google, ["email"])
        grant(ada, microsoft, ["email"])
        google.will_fail(503)
        page = root.client.post(f"/admin/people/{ada.pk}/remove", follow=True)
    assert ("2 could not be withdrawn" in page.text, Grant.objects.count()) == (True, 0)
