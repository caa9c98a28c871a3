"""The dialects that every check speaks."""

from typing import Any

Json = dict[str, Any]

DIALECTS = ("anthropic", "openai-chat", "openai-responses", "gemini")
ANTHROPIC, CHAT, RESPONSES, GEMINI = DIALECTS


def as_blocks(content: str | list[Json]) -> list[Json]:
    """To Claude, a string is one block of text."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else content
