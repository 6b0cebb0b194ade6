from contextlib import closing

import pytest
from aiohttp import web

from skillhub.accounts import actions
from tests.support.oauth import GoogleAccounts, MicrosoftAccounts
from tests.support.users import signed_in


@pytest.fixture(scope="package")
def stand_ins():
    with closing(GoogleAccounts()) as google, closing(MicrosoftAccounts()) as microsoft:
        yield google, microsoft


@pytest.fixture
def service_urls(stand_ins, service, settings):
    """Both APIs are `service`, whose /me wants a live token."""

    async def me(request):
        is_known = any(each.scopes_of(request.headers["Authorization"]) is not None for each in stand_ins)
        return web.json_response({}, status=200 if is_known else 401)

    service.replies["/me"] = me
    settings.SERVICE_URLS = dict.fromkeys(["https://www.googleapis.com", "https://graph.microsoft.com"], service.origin)
    for each in stand_ins:
        each.reset()
        settings.SERVICE_URLS |= each.service_urls
    return settings.SERVICE_URLS


@pytest.fixture
def google(stand_ins, service_urls):
    return stand_ins[0]


@pytest.fixture
def microsoft(stand_ins, service_urls):
    return stand_ins[1]


@pytest.fixture(params=["google", "microsoft"])
def accounts(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def join(db):
    actions.open_instance()
    return signed_in


@pytest.fixture
def ada(join):
    return join("ada")
