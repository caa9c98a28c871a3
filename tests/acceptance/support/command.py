"""What the command is given, in every check."""

import os
from pathlib import Path
from typing import Any

Json = dict[str, Any]

DIALECTS = ("anthropic", "openai-chat", "openai-responses", "gemini")
ANTHROPIC, CHAT, RESPONSES, GEMINI = DIALECTS
KEY = "dummy-key-0123456789"


def environment(home: Path) -> dict[str, str]:
    """One in which no real key, proxy or profile can be found."""
    kept = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
    return kept | {"HOME": str(home), "SETTLE_API_KEY": KEY}
