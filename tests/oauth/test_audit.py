import pytest

from skillhub.audit.models import Event
from skillhub.connectors.needs import NeedsConnection
from tests.oauth.calls import call, let_expire
from tests.oauth.test_consent import _registered, connect, disconnect  # noqa: F401


def events():
    return list(Event.objects.filter(kind="connection").order_by("pk").values_list("user", "action", "what"))


def test_connecting_a_dead_grant_and_disconnecting_are_each_recorded_once(ada, accounts):
    connect(ada, accounts)
    let_expire()
    accounts.will_fail(400, "invalid_grant")
    for _ in range(2):
        with pytest.raises(NeedsConnection):
            call(ada, accounts)
    for _ in range(2):
        disconnect(ada, accounts)
    assert events() == [(ada.pk, verb, accounts.provider.title()) for verb in ("connected", "ended", "disconnected")]


def test_setting_up_is_recorded(join):
    root = join("root", is_admin=True)
    form = {"client_id": "00001111-aaaa-2222-bbbb-3333cccc4444", "secret": "PLANTED"}
    root.client.post("/connections/microsoft/setup", form)
    assert events() == [(root.pk, "set_up", "Microsoft")]
