"""What several of these trials send."""

from support.dialects import ANTHROPIC, CHAT, GEMINI, RESPONSES
from trials.kit.wire import Call

NEXT = {ANTHROPIC: CHAT, CHAT: GEMINI, GEMINI: RESPONSES, RESPONSES: ANTHROPIC}
LOOKS = (Call("call_a1", "screenshot", {}), Call("call_b2", "download", {}))
