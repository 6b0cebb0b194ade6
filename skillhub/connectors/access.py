from django.conf import settings
from django.db.models import QuerySet

from skillhub.connectors.models import ChatModel


def chat_models() -> QuerySet[ChatModel]:
    """For pages: keys stay in the database."""
    return ChatModel.objects.defer("key")


def unused_model_files() -> list[str]:
    used = set(ChatModel.objects.filter(source=ChatModel.Source.BUILT_IN).values_list("name", flat=True))
    return sorted(path.name for path in settings.MODELS_DIR.glob("*.gguf") if path.name not in used)
