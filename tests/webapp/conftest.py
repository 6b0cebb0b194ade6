from tests.apps.conftest import _instance, ada, join  # noqa: F401
