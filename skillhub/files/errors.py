from django.core.exceptions import ValidationError


class WorkspaceError(ValidationError):
    """The user reads the text, and so may a model."""

    def __str__(self) -> str:
        return " ".join(self.messages)
