"""The well-known services, whose address and protocol one click fills in."""

from skillhub.connectors.models import ChatModel

Api = ChatModel.Api
PRESETS = {
    "OpenAI": {"url": "https://api.openai.com/v1", "api": Api.RESPONSES},
    "Anthropic": {"url": "https://api.anthropic.com/v1", "api": Api.ANTHROPIC},
    "Gemini": {"url": "https://generativelanguage.googleapis.com/v1beta/openai", "api": Api.CHAT},
    "OpenRouter": {"url": "https://openrouter.ai/api/v1", "api": Api.CHAT},
    "Mistral": {"url": "https://api.mistral.ai/v1", "api": Api.CHAT},
    "DeepSeek": {"url": "https://api.deepseek.com/v1", "api": Api.CHAT},
}
