import pytest

from tests.apps.conftest import _instance, ada, call, join  # noqa: F401


@pytest.fixture
def root(join):  # noqa: F811
    return join("root", is_admin=True)
