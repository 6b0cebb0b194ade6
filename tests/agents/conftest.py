import pytest

from skillhub.library import actions as library
from skillhub.tools import actions as tools
from tests.agents.steps import skill_text
from tests.apps.conftest import _instance, ada, join  # noqa: F401
from tests.sharing.conftest import bo, maxi, member, team  # noqa: F401


@pytest.fixture
def flights(ada):  # noqa: F811
    tools.create_tool(tools.Definition("book", "https://air.example/book", method="POST"), actor=ada)
    return library.create_skill(skill_text("Flights", "book"), actor=ada, enabled=True)


@pytest.fixture
def weather(ada):  # noqa: F811
    return library.create_skill(skill_text("Weather", "web_search"), actor=ada, enabled=True)
