"""One strict provider per dialect."""

from gauntlet.providers.anthropic import Anthropic
from gauntlet.providers.base import Provider
from gauntlet.providers.gemini import Gemini
from gauntlet.providers.openai_chat import OpenAIChat
from gauntlet.providers.openai_responses import OpenAIResponses

PROVIDERS: dict[str, type[Provider]] = {
    "anthropic": Anthropic,
    "openai-chat": OpenAIChat,
    "openai-responses": OpenAIResponses,
    "gemini": Gemini,
}
