"""What to make of a model's reply, or of its refusal. A chat and a skill's tests both go by this."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.engine.prompt import DEFAULT_WINDOW
from skillhub.engine.textcalls import recover_calls
from skillhub.providers import AssistantMessage, Call, ContextExceeded, Prompt, Reply, ToolsUnsupported
from skillhub.tools.base import RESERVED_NAMES

NO_MODEL = gettext_noop("No model is set up. An administrator can add one under Models.")
NEVER_ANSWERED = gettext_noop("The model kept calling tools and never gave an answer.")


def second_try(
    error: ContextExceeded | ToolsUnsupported, prompt: Prompt, window: int | None
) -> tuple[int | None, bool]:
    """The window for another prompt, and whether that may offer tools. Raises the error if none would fare better."""
    if isinstance(error, ContextExceeded):
        if not error.window:
            raise error
        # If the window was already known, it was the count of tokens that was too low.
        return error.window if error.window < (window or DEFAULT_WINDOW) else error.window * 2 // 3, True
    # A plain question should not fail over tools that only look for skills.
    if any(tool.name not in RESERVED_NAMES for tool in prompt.tools):
        raise error
    return window, False


def results_seen(prompt: Prompt) -> list[str] | None:
    """None if no tool was offered: then nothing in the reply's text is meant as a call."""
    if not prompt.tools:
        return None
    return [result for each in prompt.messages if isinstance(each, AssistantMessage) for result in each.results]


def text_and_calls(reply: Reply, seen: list[str] | None) -> tuple[str, list[Call]]:
    if reply.calls or reply.cut_short or seen is None:
        return reply.text, list(reply.calls)
    return recover_calls(reply.text, seen)


def flaw_of(reply: Reply, text: str) -> str:
    """Why a reply with no calls is no answer, if it is none."""
    return reply.cut_short or ("" if text.strip() else _("The model returned an empty answer."))
