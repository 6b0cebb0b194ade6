from tests.apps.conftest import _instance, ada, join  # noqa: F401
from tests.sharing.conftest import bo, maxi, member, team  # noqa: F401
