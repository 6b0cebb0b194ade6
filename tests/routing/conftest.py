import pytest

from skillhub import skillformat
from skillhub.library import actions as library
from skillhub.library import embedding
from tests.apps.conftest import _instance, ada, join  # noqa: F401
from tests.support import embedding_model


@pytest.fixture
def meaning(settings):
    settings.EMBEDDING_MODEL = embedding_model.folder()
    return embedding.model().embedder()


@pytest.fixture
def embedded(meaning, monkeypatch):
    """The name of each skill that is embedded from now on."""
    names, of_card = [], meaning.of_card
    monkeypatch.setattr(meaning, "of_card", lambda card: names.append(card.name) or of_card(card))
    return names


@pytest.fixture
def add(ada):  # noqa: F811
    def add(name, description, *examples, user=ada):
        text = skillformat.compose(name=name, description=description, instructions="Help.", tools=[])
        return library.create_skill(skillformat.add_examples(text, examples), actor=user, enabled=True)

    return add
